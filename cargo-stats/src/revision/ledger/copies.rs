//! Whether a line in one commit is a copy of a line in another, or accepts a further loss.

use super::graph::{Ancestry, Commit, Graph};

/// How closely two commits are related, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
    /// Their lines add up, even if they are equal.
    None,
    /// One may hold the other, as a squash does. Equal lines count once.
    Overlapping,
    /// They are versions of one commit. Lines for the same statistic count once, even if one was edited.
    Twins,
}

/// `earlier` comes first in the graph, and `ancestry` is that of `later`.
pub fn kinship(graph: &Graph, earlier: usize, later: usize, ancestry: &Ancestry) -> Kinship {
    let a = &graph.commits[earlier];
    let b = &graph.commits[later];
    let has_same_author = a.authorship == b.authorship;
    let has_same_subject = a.message.subject() == b.message.subject();
    let names = |one: &Commit, other: &Commit| {
        one.message.sources().any(|id| id == other.id || other.message.sources().any(|theirs| theirs == id))
    };
    let is_named = names(a, b) || names(b, a);

    let (are_twins, overlap) = if ancestry.has(earlier) {
        // A script can make two commits with one author, date and subject. Those are not copies, and each has its own
        // change and was committed when it was written.
        let is_picked_again = has_same_author && has_same_subject && (b.is_rewritten || b.patch.is_empty());
        // A forge copies the description of a pull request into its merge.
        let is_merged = b.parents.len() > 1 && !graph.ancestry(graph.first_parent(later)).has(earlier);
        (is_picked_again || b.message.amends(&a.message), is_merged)
    } else {
        let is_listed = a.message.lists(&b.message.subject()) || b.message.lists(&a.message.subject());
        let is_reworded = has_same_author && a.patch.shares_a_file_with(&b.patch);
        (has_same_author && has_same_subject, is_listed || is_reworded || a.patch.overlaps(&b.patch))
    };
    if are_twins || is_named && has_same_author {
        Kinship::Twins
    } else if overlap || is_named || b.message.quotes(&a.message) {
        Kinship::Overlapping
    } else {
        Kinship::None
    }
}

/// Whether two lines say the same, however they are spaced or wrapped.
pub fn are_equal(one: &str, other: &str) -> bool {
    let letters = |line: &str| line.replace("%20", "").split_whitespace().collect::<String>();
    letters(one) == letters(other)
}

pub fn have_same_key(one: &str, other: &str) -> bool {
    let [one, other] = [one, other].map(|line| line.split(['@', '=']).next().unwrap_or_default());
    are_equal(one, other)
}

/// Roughly how much a line accepts, to choose the least among versions of it.
pub fn breadth(line: &str) -> f64 {
    let amount = line.split_once('=').and_then(|(_, amount)| amount.trim().trim_end_matches('%').parse().ok());
    amount.unwrap_or(f64::INFINITY)
}
