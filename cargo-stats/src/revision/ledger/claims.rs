//! Replays a graph, to learn which commits put each line in force and which took it back.

use std::collections::BTreeMap;
use std::iter::successors;

use anyhow::Result;

use super::copies::{Kinship, are_equal, are_for_one_loss, have_same_key, kinship};
use super::graph::{Ancestry, Commit, Graph};
use super::patch::Patch;
use super::squash;
use crate::revision::git::Repository;
use crate::revision::trailers;

/// One accepted loss, however many commits repeat its line.
#[derive(Default)]
pub struct Claim {
    /// Each commit that has the line, and how it is written there.
    pub copies: Vec<(usize, String)>,
    /// The commits whose change the line is about.
    causes: Vec<usize>,
    events: Vec<Event>,
}

struct Event {
    commit: usize,
    effect: Effect,
    /// The commits of earlier events that are this commit's ancestors. This event supersedes them.
    overrides: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Applies,
    Undoes,
}

/// What one commit does, by the index of each claim that it touches.
type Effects = BTreeMap<usize, Effect>;

/// A commit that another says it reverts.
struct RevertTarget {
    commit: usize,
    /// The parent that the revert goes back to.
    mainline: Option<usize>,
}

impl Claim {
    /// Whether the change is there on every branch that has touched it.
    pub fn is_surely_in(&self, ancestry: &Ancestry) -> bool {
        self.may_be_in(ancestry) && self.undone_by(ancestry).is_none()
    }

    pub fn may_be_in(&self, ancestry: &Ancestry) -> bool {
        self.latest(ancestry).any(|event| event.effect == Effect::Applies)
    }

    pub fn undone_by(&self, ancestry: &Ancestry) -> Option<usize> {
        self.latest(ancestry).find(|event| event.effect == Effect::Undoes).map(|event| event.commit)
    }

    /// Whether a patch touches some file of a commit with the line. Any patch does if those commits are empty.
    fn is_touched_by(&self, patch: &Patch, graph: &Graph) -> bool {
        let patches = || self.copies.iter().map(|(copy, _)| &graph.commits[*copy].patch);
        patches().all(Patch::is_empty) || patches().any(|ours| patch.shares_a_file_with(ours))
    }

    /// The last event on each branch.
    fn latest(&self, ancestry: &Ancestry) -> impl Iterator<Item = &Event> {
        let reached = || self.events.iter().filter(|event| ancestry.has(event.commit));
        reached().filter(move |event| !reached().any(|later| later.overrides.contains(&event.commit)))
    }

    fn has_line(&self, line: &str) -> bool {
        self.copies.iter().any(|(_, copy)| are_equal(copy, line))
    }
}

pub struct HistoryReplay<'a> {
    graph: &'a Graph,
    /// The `Stats-Accept` lines of each commit that has been replayed so far.
    lines: Vec<Vec<String>>,
    pub claims: Vec<Claim>,
    /// The lines that make no claim, each with its commit and the reason.
    pub passed_over: Vec<(usize, String, &'static str)>,
}

impl<'a> HistoryReplay<'a> {
    pub fn of(repository: &Repository, graph: &'a Graph) -> Result<Self> {
        let mut replay = Self { graph, lines: Vec::new(), claims: Vec::new(), passed_over: Vec::new() };
        for (index, commit) in graph.commits.iter().enumerate() {
            let mut lines = trailers::values(commit.message.text())?;
            if commit.is_new && !lines.is_empty() {
                let undone = squash::undone_lines(repository, commit)?;
                let void = lines.extract_if(.., |line| undone.iter().any(|it| are_equal(it, line)));
                replay
                    .passed_over
                    .extend(void.map(|line| (index, line, "another commit of the squash undid its change")));
            }
            replay.lines.push(lines);
            if commit.is_new || !replay.lines[index].is_empty() || commit.message.speaks_of_a_revert() {
                replay.add(index);
            }
        }
        Ok(replay)
    }

    fn add(&mut self, commit: usize) {
        let ancestry = self.graph.ancestry(Some(commit));
        let (targets, knows_all_targets) = self.targets(commit, &ancestry);
        let mut effects = self.effects_by_message(commit, &targets);
        effects.extend(self.effects_by_patch(commit, &ancestry));

        // If we cannot find what a revert undoes, as in a shallow clone, any of its lines may be quoted from that
        // commit.
        let Commit { message, parents, .. } = &self.graph.commits[commit];
        let is_all_doubtful = !knows_all_targets && (message.may_quote_what_it_reverts() || parents.is_empty())
            || targets.is_empty() && message.lists_a_reworded_revert();
        let mut lines = self.lines[commit].clone();
        // A squash may hold a line and its copy, or a line that had lapsed and the one that replaced it.
        lines.sort();
        for repeated in lines.windows(2).filter(|pair| are_equal(&pair[0], &pair[1])) {
            self.passed_over.push((commit, repeated[1].clone(), "an equal line is in the same message"));
        }
        lines.dedup_by(|a, b| are_equal(a, b));
        for line in lines {
            let is_undone = effects.iter().any(|(at, it)| *it == Effect::Undoes && self.claims[*at].has_line(&line));
            let is_targets = targets.iter().flat_map(|it| &self.lines[it.commit]).any(|it| are_equal(it, &line));
            if is_all_doubtful || is_undone || is_targets {
                self.passed_over.push((commit, line, "it seems to be quoted from a reverted commit"));
                continue;
            }
            let index = self.original_of(&line, commit, &ancestry, &effects).unwrap_or_else(|| {
                self.claims.push(Claim { causes: self.earlier_causes(commit, &ancestry), ..Claim::default() });
                self.claims.len() - 1
            });
            self.claims[index].causes.push(commit);
            self.claims[index].copies.push((commit, line));
            effects.entry(index).or_insert(Effect::Applies);
        }
        for (index, effect) in effects {
            let events = &mut self.claims[index].events;
            let overrides = events.iter().map(|event| event.commit).filter(|it| ancestry.has(*it)).collect();
            events.push(Event { commit, effect, overrides });
        }
    }

    /// What a commit's message says that it reverts, and whether all of that was found.
    fn targets(&self, commit: usize, ancestry: &Ancestry) -> (Vec<RevertTarget>, bool) {
        let graph = self.graph;
        let message = &self.graph.commits[commit].message;
        let target = |commit| RevertTarget { commit, mainline: graph.first_parent(commit) };
        let mut targets = Vec::new();
        let mut knows_all = true;
        for reverted in message.reverted() {
            match (graph.find(reverted.id).filter(|found| *found < commit), reverted.mainline) {
                (Some(commit), Some(mainline)) => targets.push(RevertTarget { commit, mainline: graph.find(mainline) }),
                (Some(commit), None) => targets.push(target(commit)),
                (None, _) => {
                    knows_all = false;
                    let is_copy =
                        |it: &usize| graph.commits[*it].message.sources().any(|id| id.starts_with(reverted.id));
                    targets.extend((0..commit).filter(is_copy).map(target));
                }
            }
        }
        // After a rebase or a squash, the message names a commit that is no longer among the ancestors.
        if !targets.iter().any(|it| ancestry.has(it.commit)) {
            for subject in message.reverted_subjects() {
                let lists = |it: usize| graph.commits[it].message.lists(&subject);
                knows_all &= targets.iter().any(|it| lists(it.commit));
                targets.extend((0..commit).filter(|it| ancestry.has(*it) && lists(*it)).map(target));
            }
        }
        (targets, knows_all)
    }

    /// The reverse of what each target did. The revert of a merge undoes all that the merge brought.
    fn effects_by_message(&self, commit: usize, targets: &[RevertTarget]) -> Effects {
        let mut effects = Effects::new();
        for target in targets {
            let [before, after] = [target.mainline, Some(target.commit)].map(|tip| self.graph.ancestry(tip));
            let is_brought = |commit: usize| after.has(commit) && !before.has(commit);
            for (index, claim) in self.claims.iter().enumerate() {
                let has_event = claim.events.iter().any(|event| is_brought(event.commit));
                if has_event && !claim.may_be_in(&after) {
                    // A message may merely speak of a revert, so the commit must change the right files too.
                    if claim.is_surely_in(&before) && claim.is_touched_by(&self.graph.commits[commit].patch, self.graph)
                    {
                        effects.entry(index).or_insert(Effect::Applies);
                    }
                } else if has_event || claim.causes.iter().any(|cause| is_brought(*cause)) {
                    effects.insert(index, Effect::Undoes);
                }
            }
        }
        effects
    }

    /// What a commit's diff shows, whatever its message says.
    fn effects_by_patch(&self, commit: usize, ancestry: &Ancestry) -> Effects {
        let patch_of = |commit: usize| &self.graph.commits[commit].patch;
        let patch = patch_of(commit);
        let mut effects = Effects::new();
        let mainline = self.graph.ancestry(self.graph.first_parent(commit));
        for (index, claim) in self.claims.iter().enumerate() {
            let is_reversed = claim.causes.iter().any(|cause| patch.undoes(patch_of(*cause)));
            // A merge can bring a commit without its change, as with `--strategy=ours`.
            let is_left_out = || !claim.may_be_in(&mainline) && !claim.is_touched_by(patch, self.graph);
            if claim.copies.iter().any(|(copy, _)| patch.repeats(patch_of(*copy))) {
                effects.insert(index, Effect::Applies);
            } else if claim.may_be_in(ancestry) && (is_reversed || is_left_out()) {
                effects.insert(index, Effect::Undoes);
            }
        }
        effects
    }

    /// The claim that a line of this commit repeats, if any.
    fn original_of(&self, line: &str, commit: usize, ancestry: &Ancestry, effects: &Effects) -> Option<usize> {
        let mut matches = Vec::new();
        // Two lines of one message are two claims.
        let others = self.claims.iter().enumerate().filter(|(_, it)| it.copies.iter().all(|(by, _)| *by != commit));
        for (index, claim) in others {
            let is_applied = effects.get(&index) == Some(&Effect::Applies);
            for (earlier, copy) in claim.copies.iter().filter(|(_, copy)| have_same_key(copy, line)) {
                let kinship = kinship(self.graph, *earlier, commit, ancestry);
                let is_equal = are_equal(copy, line);
                let is_copy = match kinship {
                    Kinship::Twins => true,
                    Kinship::Restating => are_for_one_loss(copy, line),
                    Kinship::Overlapping => is_equal,
                    Kinship::None => is_equal && is_applied,
                };
                if is_copy {
                    matches.push(((is_equal, kinship, is_applied), index));
                }
            }
        }
        matches.into_iter().max().map(|(_, index)| index)
    }

    /// The other commits that a commit's lines may be about, since a merge or an empty commit has no change of its own.
    fn earlier_causes(&self, commit: usize, ancestry: &Ancestry) -> Vec<usize> {
        let graph = self.graph;
        let commits = &self.graph.commits;
        if commits[commit].parents.len() > 1 {
            let mainline = graph.ancestry(graph.first_parent(commit));
            return (0..commit)
                .filter(|it| ancestry.has(*it) && !mainline.has(*it) && self.lines[*it].is_empty())
                .collect();
        } else if !commits[commit].patch.is_empty() {
            return Vec::new();
        }
        let parents = successors(graph.first_parent(commit), |it| graph.first_parent(*it));
        let mut changes = parents.take_while(|it| commits[*it].is_new).filter(|it| !commits[*it].patch.is_empty());
        // If the last change has lines of its own, this commit tops them up. Otherwise it is about every change since
        // the last one with lines.
        match changes.next() {
            Some(last) if self.lines[last].is_empty() => {
                changes.take_while(|it| self.lines[*it].is_empty()).chain([last]).collect()
            }
            last => Vec::from_iter(last),
        }
    }
}
