//! Builds and runs an earlier revision, apart from the working tree.

mod audit;
mod checkout;
mod git;
mod ledger;
mod measured_files;
mod mirror;
mod setting;
pub mod trailers;
mod untracked_files;
mod working_copy;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use self::audit::Audit;
use self::checkout::Checkout;
use self::git::Repository;
use self::ledger::End;
pub use self::ledger::{AcceptLine, Ledger};
use self::mirror::Mirror;
pub use self::untracked_files::check_untracked_files;
use crate::collect::Program;
use crate::collect::build::{self, BuildUnit, Built, CheckoutStamp};
use crate::collect::cargo::{COPY, Cargo};
use crate::collect::instructions::Cachegrind;
use crate::dataset::printable;
use crate::input;

/// Users may depend on these by path, and do not change them.
const OURS: [&str; 2] = ["stats-runtime", "stats-macros"];

#[derive(Clone)]
pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    pub commit: String,
    /// The first line of its message, if it is one of a range.
    pub subject: Option<String>,
    repository: Repository,
}

#[derive(Default)]
pub struct ChangedFiles {
    pub edited: BTreeSet<PathBuf>,
    /// Each has the path that it was moved to, unless it was deleted.
    pub gone: Vec<(PathBuf, Option<PathBuf>)>,
}

impl Revision {
    /// Looks `name` up in the repository that holds `folder`.
    pub fn find(name: &str, folder: &Path) -> Result<Self> {
        let repository = Repository::containing(folder)?;
        let commit = repository.commit(name).context(
            "git knows no such commit. Check the name and how far back it goes; a shallow clone may need `git fetch`",
        )?;
        Ok(Self { name: name.to_owned(), commit, subject: None, repository })
    }

    /// The first parents in `START..END`, after the parent of the oldest. Either name may be left out, for `HEAD`.
    pub fn range(range: &str, folder: &Path) -> Result<Vec<Self>> {
        let (start, end) = range.split_once("..").unwrap_or((range, ""));
        ensure!(!end.starts_with('.'), "write two dots, as in {start}.{end}");
        let [start, end] = [start, end].map(|name| Self::find(if name.is_empty() { "HEAD" } else { name }, folder));
        let Self { commit: start, repository, .. } = start?;
        let end = end?.commit;
        let later = repository.log(&[&format!("{start}..{end}")])?;
        ensure!(!later.is_empty(), "it has no commit after its start; write the older one first, as in HEAD~10..HEAD");
        let revision = |(commit, subject): (String, _)| Self {
            name: commit[..10].into(),
            commit,
            subject: Some(subject),
            repository: repository.clone(),
        };
        // `START` may have moved on since the range branched off it.
        let parent = repository.commit(&format!("{}^", later[0].0)).map(|parent| repository.log(&["-1", &parent]));
        Ok(parent.transpose()?.into_iter().flatten().chain(later).map(revision).collect())
    }

    /// Where `HEAD` branched off this revision, or the revision itself if `HEAD` has it.
    pub fn fork(self) -> Result<Self> {
        let commit = self.repository.merge_base(&self.commit, "HEAD").with_context(|| {
            format!(
                "HEAD shares no history with {}; in a shallow clone, fetch it all, as `fetch-depth: 0` does",
                self.name
            )
        })?;
        let name = if commit == self.commit { self.name } else { format!("the fork from {}", self.name) };
        Ok(Self { name, commit, ..self })
    }

    /// How Git names a file of the working tree, which need not exist now.
    pub fn path_from_top(&self, file: &Path) -> Result<String> {
        let listing = git::output(git::git(Path::new(".")).args(["rev-parse", "--show-prefix"]))?;
        let absolute = self.repository.root.join(listing).join(file);
        let mut parts = Vec::new();
        for part in absolute
            .strip_prefix(&self.repository.root)
            .ok()
            .with_context(|| format!("{}: not in the repository", file.display()))?
        {
            match part.to_string_lossy().as_ref() {
                ".." => _ = parts.pop().with_context(|| format!("{}: not in the repository", file.display()))?,
                name => parts.push(name.to_owned()),
            }
        }
        Ok(parts.join("/"))
    }

    /// The index of the first of these commits that has a file.
    pub fn first_with(commits: &[Self], path_from_top: &str) -> Result<Option<usize>> {
        let names: String = commits.iter().map(|it| format!("{}:{path_from_top}\n", it.commit)).collect();
        let mut command = git::git(&commits[0].repository.root);
        let kinds = git::output(git::with_input(command.args(["cat-file", "--batch-check=%(objecttype)"]), &names)?)?;
        Ok(kinds.lines().position(|kind| kind == "blob"))
    }

    /// What has happened since to the files under the current folder.
    pub fn changed_files(&self) -> Result<ChangedFiles> {
        let options = ["diff", "--name-status", "-z", "--relative", "--find-renames=100%", "--diff-filter=MDR"];
        let listing = git::output(git::git(Path::new(".")).args(options).args([&self.commit, "--"]))?;
        let mut fields = listing.split_terminator('\0');
        let mut changed = ChangedFiles::default();
        // Each entry is a status and a path. A rename has the new path too.
        while let Some((status, path)) = fields.next().zip(fields.next()) {
            match status {
                "M" => _ = changed.edited.insert(path.into()),
                "D" => changed.gone.push((path.into(), None)),
                _ => changed.gone.push((path.into(), fields.next().map(PathBuf::from))),
            }
        }
        Ok(changed)
    }

    /// The files of this name, in any folder, that it has and the working tree lacks. Paths start at the top.
    pub fn lost_files(&self, name: &str) -> Vec<String> {
        let options = ["diff", "--name-only", "-z", "--no-renames", "--diff-filter=D", &self.commit, "--"];
        let listing = git::output(git::git(&self.repository.root).args(options).arg(format!(":(glob)**/{name}")));
        listing.unwrap_or_default().split_terminator('\0').map(Into::into).collect()
    }

    /// Its name, and its subject if it has one.
    pub fn title(&self) -> String {
        self.subject.as_ref().map_or(self.name.clone(), |subject| format!("{} ({})", self.name, printable(subject)))
    }

    /// `None` if the revision lacks the package, or has no statistics and nothing else is measured.
    pub fn program(&self, cargo: &Cargo, cachegrind: Option<&Arc<Cachegrind>>) -> Result<Option<Program>> {
        Program::build(cargo, cachegrind, |cargo| self.build(cargo))
    }

    fn build(&self, ours: &Cargo) -> Result<Option<Built>> {
        let Self { name, commit, subject, repository } = self;
        let mirror = Mirror::new(&repository.root, &ours.other_side)?;
        let mut checkout = Checkout::new(mirror, repository, commit).context("cannot check it out")?;
        let title = if subject.is_some() { self.title() } else { format!("the base, {name} ({commit:.10})") };
        let stamp = checkout.stamp();
        let Some(cargo) = setting::for_base(ours, &mut checkout, repository, &ours.other_side)? else {
            return Ok(None);
        };
        let mut built = build_in(&checkout.mirror, &cargo, &title, &stamp)?;
        built.workload.revision = Some(name.clone());
        Audit { repository, commit, mirror: &checkout.mirror, cargo: &cargo }.check(&built.units)?;
        Ok(Some(built))
    }

    /// Builds the working tree as this revision is built: at a path as long, and with no ignored files.
    pub fn working_tree_alike(&self, cargo: &Cargo, cachegrind: Option<&Arc<Cachegrind>>) -> Result<Program> {
        let repository = &self.repository;
        let program = Program::build(cargo, cachegrind, |ours| {
            let folder = ours.other_side.with_file_name(COPY);
            let mirror = Mirror::new(&repository.root, &folder)?;
            let stamp = working_copy::update(&mirror, repository, ours)?;
            let mut checkout = Checkout::of_working_copy(mirror);
            let Some(cargo) = setting::for_base(ours, &mut checkout, repository, &folder)? else { return Ok(None) };
            let cargo = Cargo { other_side: ours.other_side.clone(), ..cargo };
            let title = "a copy of the working tree, without the files that Git ignores";
            build_in(&checkout.mirror, &cargo, title, &stamp).map(Some)
        });
        program?.context("the copy of the working tree lacks its Cargo.toml")
    }

    /// A sentence for the reviewer, if the working tree's `program` depends by path on packages that no revision has.
    pub fn unversioned_packages(&self, program: &Program) -> Option<String> {
        let built = program.builds.last()?;
        let top = built.checkout.as_ref().unwrap_or(&self.repository.root);
        let is_outside = |unit: &&BuildUnit| dunce::canonicalize(&unit.manifest).is_ok_and(|it| !it.starts_with(top));
        let outside = built.units.iter().filter(|unit| unit.is_by_path).filter(is_outside);
        let names: BTreeSet<_> = outside.map(|unit| unit.package.clone()).filter(|it| !OURS.contains(&&**it)).collect();
        (!names.is_empty()).then(|| {
            format!("Outside the repository, so the same on both sides and not judged: {}.", input::list(&names))
        })
    }

    /// What is compared with what.
    pub fn sides(&self) -> String {
        let head = self.repository.commit("HEAD").unwrap_or_default();
        format!(
            "The base is {} ({:.10}), and the new side is the working tree, on top of {head:.10}.",
            self.name, self.commit
        )
    }

    /// The `Stats-Accept` lines from this commit to a later one.
    pub fn ledger_until(&self, end: &Self) -> Result<Ledger> {
        Ledger::read(&self.repository, &self.commit, &End::Commit(&end.commit))
    }

    /// The `Stats-Accept` lines from this commit to the working tree, which a hook may have the `message` for.
    pub fn ledger_until_now(&self, message: Option<&str>) -> Result<Ledger> {
        let amended = if message.is_some() { self.parents_of_amended()? } else { None };
        let current = || ["HEAD", "MERGE_HEAD"].iter().filter_map(|name| self.repository.commit(name)).collect();
        let end = End::WorkingTree { parents: amended.unwrap_or_else(current), message: message.unwrap_or_default() };
        Ledger::read(&self.repository, &self.commit, &end)
    }

    /// For a hook that has the message. `git commit --amend` replaces `HEAD`, so its parent is then the base instead.
    pub fn or_parent_if_amended(self) -> Result<Self> {
        let is_head = self.repository.commit("HEAD").as_ref() == Some(&self.commit);
        Ok(match self.parents_of_amended()?.as_deref() {
            Some([parent, ..]) if is_head => Self { name: format!("{}^", self.name), commit: parent.clone(), ..self },
            _ => self,
        })
    }

    /// The parents of `HEAD`, if it has any and a hook is running for its replacement.
    fn parents_of_amended(&self) -> Result<Option<Vec<String>>> {
        let repository = &self.repository;
        let head = repository.commit("HEAD").filter(|_| repository.commit("MERGE_HEAD").is_none());
        Ok(match head {
            Some(head) if ledger::is_being_amended(repository, &head)? => {
                Some(repository.parents(&head)).filter(|parents| !parents.is_empty())
            }
            _ => None,
        })
    }

    /// Whether this clone lacks some of the commits since.
    pub fn is_cut_off(&self) -> bool {
        self.repository.is_cut(&self.commit, "HEAD")
    }
}

fn build_in(mirror: &Mirror, cargo: &Cargo, title: &str, stamp: &CheckoutStamp) -> Result<Built> {
    cargo.announce(title);
    let mut built = build::build(cargo, Some(stamp))?;
    if cargo.subcommand == "run" {
        setting::restore_inputs(&mut built.workload, cargo, mirror);
    }
    Ok(built)
}
