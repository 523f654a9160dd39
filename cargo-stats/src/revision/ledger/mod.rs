//! Which `Stats-Accept` lines are in force between a base and a new side.
//!
//! A line accepts the loss from one change, once. It is *in force* if the new side has that change and the base does
//! not. So a revert cancels a line, and a cherry-pick does not double it.
//!
//! `graph` reads the commits, `claims` replays them, and `copies` says which lines are the same one. Git records
//! neither reverts nor cherry-picks, so they are recognized from each commit's `message` and `patch`. Weak evidence is
//! enough to cancel a line, and only strong evidence restores one, since passing a loss is worse than asking again.

mod claims;
mod copies;
mod graph;
mod message;
mod patch;
mod squash;

use anyhow::Result;

use self::claims::{Claim, HistoryReplay};
pub use self::graph::End;
use self::graph::{Commit, Graph};
use self::patch::Patch;
use super::git::Repository;

#[derive(Default)]
pub struct Ledger {
    pub in_force: Vec<AcceptLine>,
    /// The other lines of the commits since the base, each with why it does not count.
    pub void: Vec<(AcceptLine, String)>,
}

pub struct AcceptLine {
    /// What follows `Stats-Accept:`.
    pub value: String,
    /// Where it is written, such as `commit 2cd5903a9d`.
    pub place: String,
}

impl Ledger {
    pub(super) fn read(repository: &Repository, base: &str, end: &End<'_>) -> Result<Self> {
        let mut ledger = Self::default();
        let Some(graph) = Graph::load(repository, base, end)? else { return Ok(ledger) };
        let replay = HistoryReplay::of(repository, &graph)?;
        let id = if let End::Commit(id) = end { Some(*id) } else { None };
        let [in_base, in_end] = [graph.find(base), graph.find(id.unwrap_or_default())].map(|tip| graph.ancestry(tip));
        let difference = Patch::between(repository, base, id)?;
        let is_read = readable(repository, base, end);
        let place = |commit: usize| match &*graph.commits[commit].id {
            "" => "the commit being made".into(),
            id => format!("commit {id:.10}"),
        };
        let line = |(commit, value): &(usize, String)| AcceptLine { value: value.clone(), place: place(*commit) };
        let is_new = |(commit, _): &&(usize, String)| graph.commits[*commit].is_new && is_read(&graph.commits[*commit]);

        for claim in &replay.claims {
            let copies = claim.copies.iter().filter(|(it, _)| in_end.has(*it) && is_read(&graph.commits[*it]));
            let least = copies.clone().min_by(|a, b| copies::breadth(&a.1).total_cmp(&copies::breadth(&b.1)));
            let Some(least) = least else { continue };
            let objection = match claim.undone_by(&in_end) {
                Some(commit) if graph.commits[commit].id.is_empty() => {
                    Some("the working tree undoes it, or rewrites all its lines".into())
                }
                Some(commit) => Some(format!("{} undoes it, or rewrites all its lines", place(commit))),
                None if claim.may_be_in(&in_base) || has_made_too(repository, base, claim, &graph)? => {
                    Some("the base seems to have its change already".into())
                }
                None => lapse(repository, base, claim, &graph, &difference)?.map(Into::into),
            };
            if objection.is_none() {
                ledger.in_force.push(line(least));
            }
            for copy in copies.filter(is_new).filter(|copy| objection.is_some() || *copy != least) {
                let why = objection.clone().unwrap_or_else(|| format!("it is a copy of one in {}", place(least.0)));
                ledger.void.push((line(copy), why));
            }
        }
        for (commit, value, why) in replay.passed_over {
            let copy = (commit, value);
            if is_new(&&copy) {
                ledger.void.push((line(&copy), why.into()));
            }
        }
        Ok(ledger)
    }
}

/// Why a claim no longer counts, if the `difference` between the sides does not show the change that it accepted.
fn lapse(
    repository: &Repository,
    base: &str,
    claim: &Claim,
    graph: &Graph,
    difference: &Patch,
) -> Result<Option<&'static str>> {
    const GONE: &str = "some of its change is no longer there";
    let lives_on = |index: usize, change: &Patch| {
        let later = graph.commits[index + 1..].iter().filter(|it| it.is_new).map(|it| &it.patch);
        change.lives_on_in(difference, later)
    };
    let copies = || claim.copies.iter().map(|(index, _)| (*index, &graph.commits[*index]));
    let mut with_a_change = copies().filter(|(_, commit)| !commit.patch.is_empty()).peekable();
    if with_a_change.peek().is_some() {
        return Ok((!with_a_change.any(|(index, commit)| lives_on(index, &commit.patch))).then_some(GONE));
    }
    // A line in an empty commit is for all that its branch had changed by then. A shallow clone may not show what that
    // is.
    let Some((index, commit)) = copies().next_back() else { return Ok(None) };
    let Some(parent) = commit.parents.first() else { return Ok(None) };
    let Some(fork) = repository.merge_base(base, parent) else { return Ok(None) };
    let change = Patch::between(repository, &fork, Some(parent))?;
    Ok(if change.is_empty() {
        Some("it is in an empty commit, with no earlier change to apply to")
    } else {
        const BEHIND: &str = "some of its branch's change is no longer there, or is in the base already. Merge the base \
            into the branch, and then add the line again";
        (!lives_on(index, &change)).then_some(BEHIND)
    })
}

/// Whether the base has made a claim's change on its own branch, such as by a cherry-pick that lost the line.
fn has_made_too(repository: &Repository, base: &str, claim: &Claim, graph: &Graph) -> Result<bool> {
    // If the graph starts after the base, no commit is on another branch.
    let Some(base_index) = graph.find(base) else { return Ok(false) };
    for (index, _) in &claim.copies {
        let commit = &graph.commits[*index];
        if commit.is_new
            && !graph.ancestry(Some(*index)).has(base_index)
            && let Some(parent) = commit.parents.first()
            && Patch::between(repository, parent, Some(base))?.includes_a_file_of(&commit.patch)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Says whose lines count.
///
/// Where a shallow clone cuts off the commits since the base, an old commit cannot be told from a new one. Only the
/// last commit is then read, with its parents, which under a pull request's merge include the last of the branch.
fn readable(repository: &Repository, base: &str, end: &End<'_>) -> impl Fn(&Commit) -> bool {
    let tips = end.tips();
    let is_cut = tips.iter().any(|tip| repository.is_cut(base, tip));
    let parents: Vec<_> = tips.iter().filter(|_| is_cut).flat_map(|tip| repository.parents(tip)).collect();
    move |commit| !is_cut || commit.id.is_empty() || tips.contains(&commit.id) || parents.contains(&commit.id)
}

/// In a hook of `git commit`: whether the commit being made replaces this one.
///
/// Git does not tell its hooks about `--amend`. It does tell them the author and the date, which `--amend` keeps.
pub(super) fn is_being_amended(repository: &Repository, id: &str) -> Result<bool> {
    let Some(authorship) = graph::pending_authorship() else { return Ok(false) };
    Ok(Commit::read(repository, id)?.is_some_and(|commit| commit.authorship == authorship))
}
