//! The commits that decide which lines are in force: those since the base, and the older ones that they may repeat.

use std::collections::BTreeSet;
use std::env;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::message::CommitMessage;
use super::patch::Patch;
use crate::revision::git::{Repository, git, output, with_input};
use crate::revision::trailers::TOKEN;

/// The new side of a comparison.
pub enum End<'a> {
    Commit(&'a str),
    /// It is treated as the next commit, which has these parents and this message.
    WorkingTree {
        parents: Vec<String>,
        message: &'a str,
    },
}

impl End<'_> {
    /// The last commits that exist.
    pub fn tips(&self) -> Vec<String> {
        match self {
            Self::Commit(id) => vec![(*id).to_owned()],
            Self::WorkingTree { parents, .. } => parents.clone(),
        }
    }
}

pub struct Commit {
    /// Empty for the working tree.
    pub id: String,
    pub parents: Vec<String>,
    /// The author's address and date, which a cherry-pick, a rebase and `--amend` all keep.
    pub authorship: String,
    /// That date, in seconds.
    pub written: u64,
    /// It was committed later than it was written.
    pub is_rewritten: bool,
    pub message: CommitMessage,
    /// Against its first parent. It is left empty where it cannot matter.
    pub patch: Patch,
    /// The new side has it, and the base does not.
    pub is_new: bool,
}

/// Commits are known by their index. Parents come before their children.
pub struct Graph {
    pub commits: Vec<Commit>,
    indices: HashMap<String, usize>,
}

/// Some commits and all their ancestors.
pub struct Ancestry(Vec<bool>);

impl Ancestry {
    pub fn has(&self, commit: usize) -> bool {
        self.0[commit]
    }
}

impl Graph {
    /// `None` if no line can be in force, as is usual.
    pub fn load(repository: &Repository, base: &str, end: &End<'_>) -> Result<Option<Self>> {
        let tips = end.tips();
        let pending =
            if let End::WorkingTree { message, .. } = end { Some(Commit::pending(&tips, message)) } else { None };
        let listed = list(repository, &[], &tips, &[base.to_owned()])?;
        let new: Vec<_> = listed.iter().chain(&pending).collect();
        if !new.iter().any(|it| it.message.may_have_lines() || it.message.speaks_of_a_revert()) {
            return Ok(None);
        }
        let new_ids: HashSet<_> = new.iter().map(|commit| commit.id.clone()).collect();
        let mut seen = new_ids.clone();
        let mut older = originals(repository, base, &new)?;
        for commit in &new {
            follow_reverts(repository, commit, &mut seen, &mut older)?;
        }

        // Nothing before the common ancestor of all these commits can matter, so reading stops there.
        let parents = new.iter().copied().chain(&older).flat_map(|commit| &commit.parents);
        let edge: BTreeSet<_> = parents.filter(|id| !new_ids.contains(*id)).map(String::as_str).chain([base]).collect();
        let floor = output(git(&repository.root).args(["merge-base", "--octopus"]).args(edge));
        let mut commits = Vec::new();
        let mut read = Vec::from_iter(floor);
        // Read one tip at a time, so that a commit comes before the one that reverts it, even if a rebase has put them
        // on different branches.
        for tip in [base.to_owned()].into_iter().chain(older.into_iter().map(|commit| commit.id)).chain(tips) {
            commits.extend(list(repository, &[], std::slice::from_ref(&tip), &read)?);
            read.push(tip);
        }
        commits.extend(pending);
        for commit in &mut commits {
            commit.is_new = new_ids.contains(&commit.id);
        }
        add_patches(repository, &mut commits)?;
        let indices = commits.iter().enumerate().map(|(index, commit)| (commit.id.clone(), index)).collect();
        Ok(Some(Self { commits, indices }))
    }

    /// By a name, which may be abbreviated.
    pub fn find(&self, id: &str) -> Option<usize> {
        self.indices.get(id).copied().or_else(|| self.commits.iter().position(|commit| commit.id.starts_with(id)))
    }

    pub fn first_parent(&self, commit: usize) -> Option<usize> {
        self.indices.get(self.commits[commit].parents.first()?).copied()
    }

    pub fn ancestry(&self, tip: Option<usize>) -> Ancestry {
        let mut reached = vec![false; self.commits.len()];
        let mut next = Vec::from_iter(tip);
        while let Some(commit) = next.pop() {
            if !std::mem::replace(&mut reached[commit], true) {
                next.extend(self.commits[commit].parents.iter().filter_map(|id| self.indices.get(id)));
            }
        }
        Ancestry(reached)
    }
}

impl Commit {
    fn pending(parents: &[String], message: &str) -> Self {
        Self {
            id: String::new(),
            parents: parents.to_vec(),
            authorship: pending_authorship().unwrap_or_default(),
            written: u64::MAX,
            is_rewritten: false,
            message: CommitMessage::new(message),
            patch: Patch::default(),
            is_new: true,
        }
    }

    fn parse(entry: &str) -> Option<Self> {
        let mut fields = entry.trim_start().splitn(6, '\n');
        let [id, parents, address, written, committed, message] = [(); 6].map(|()| fields.next());
        Some(Self {
            id: id?.into(),
            parents: parents?.split_whitespace().map(Into::into).collect(),
            authorship: format!("{} @{}", address?, written?),
            written: written?.parse().unwrap_or(0),
            is_rewritten: written != committed,
            message: CommitMessage::new(message?),
            patch: Patch::default(),
            is_new: false,
        })
    }

    pub fn read(repository: &Repository, id: &str) -> Result<Option<Self>> {
        Ok(list(repository, &["--max-count=1"], &[id.to_owned()], &[])?.pop())
    }
}

/// The authorship of the commit being made, which Git gives its hooks.
pub fn pending_authorship() -> Option<String> {
    let date = env::var("GIT_AUTHOR_DATE").ok()?;
    Some(format!("{} {}", env::var("GIT_AUTHOR_EMAIL").ok()?, date.split(' ').next()?))
}

/// The commits that `tips` have and `excluded` lack, the oldest first.
fn list(repository: &Repository, options: &[&str], tips: &[String], excluded: &[String]) -> Result<Vec<Commit>> {
    let format = ["--no-commit-header", "--encoding=UTF-8", "--format=%H%n%P%n%ae%n%at%n%ct%n%B%x00"];
    let tips = tips.iter().map(|id| format!("{id}\n"));
    let input: String = tips.chain(excluded.iter().map(|id| format!("^{id}\n"))).collect();
    let mut command = git(&repository.root);
    // To sort by ancestry, Git walks all of history, which only `excluded` keeps short.
    let order = options.is_empty().then_some("--topo-order");
    command.args(["rev-list", "--stdin", "--reverse"]).args(order).args(format).args(options);
    Ok(output(with_input(&mut command, &input)?)?.split('\0').filter_map(Commit::parse).collect())
}

/// The base's commits with lines that one of the new commits may be a cherry-pick or a squash of.
fn originals(repository: &Repository, base: &str, new: &[&Commit]) -> Result<Vec<Commit>> {
    /// In seconds. A squash is dated when it is made, and may hold a line that the base has had for so long.
    const HALF_A_YEAR: u64 = 183 * 24 * 3600;
    let holders = || new.iter().filter(|commit| commit.message.may_have_lines());
    let authorships: HashSet<_> = holders().map(|commit| &commit.authorship).collect();
    let dates = authorships.iter().filter_map(|it| it.rsplit_once('@')?.1.parse::<u64>().ok());
    let Some(earliest) = dates.min().map(|date| date.saturating_sub(HALF_A_YEAR)) else { return Ok(Vec::new()) };
    let options = [&*format!("--max-age={earliest}"), &*format!("--grep={TOKEN}"), "--regexp-ignore-case"];
    let mut found = list(repository, &options, &[base.to_owned()], &[])?;
    let is_quoted = |old: &Commit| {
        holders().any(|new| new.message.quotes(&old.message) || new.message.sources().any(|id| id == old.id))
    };
    let is_later = |old: &Commit| holders().any(|new| new.is_rewritten && new.written < old.written);
    found.retain(|commit| authorships.contains(&commit.authorship) || is_quoted(commit) || is_later(commit));
    Ok(found)
}

/// Adds what a commit reverts, after what that reverts in turn, as far as this clone has them.
fn follow_reverts(
    repository: &Repository,
    commit: &Commit,
    seen: &mut HashSet<String>,
    found: &mut Vec<Commit>,
) -> Result<()> {
    for id in commit.message.reverted().filter_map(|reverted| repository.commit(reverted.id)) {
        if seen.insert(id.clone())
            && let Some(reverted) = Commit::read(repository, &id)?
        {
            follow_reverts(repository, &reverted, seen, found)?;
            found.push(reverted);
        }
    }
    Ok(())
}

fn add_patches(repository: &Repository, commits: &mut [Commit]) -> Result<()> {
    // Reverting an old commit brings all the later ones into the graph. Diffing them all would be slow, so only these
    // get a patch.
    let matters = |it: &&Commit| it.is_new || it.message.may_have_lines() || it.message.speaks_of_a_revert();
    let committed = commits.iter().filter(matters).filter(|commit| !commit.id.is_empty());
    let pairs: Vec<_> = committed.filter_map(|it| Some([it.id.as_str(), it.parents.first()?])).collect();
    let mut patches = Patch::of_commits(repository, &pairs)?;
    for commit in commits {
        commit.patch = match commit.parents.first() {
            Some(parent) if commit.id.is_empty() => Patch::between(repository, parent, None)?,
            _ => patches.remove(&commit.id).unwrap_or_default(),
        };
    }
    Ok(())
}
