//! Whether a line in one commit is a copy of a line in another, or accepts a further loss.

use super::graph::{Ancestry, Commit, Graph};

/// How closely two commits are related, from the least to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kinship {
    /// Their lines add up, even if they are equal.
    None,
    /// One may hold the other, as a squash does. Equal lines count once.
    Overlapping,
    /// One has no change of its own, and may say again what the other accepts. Lines for the same loss count once, even if
    /// their amounts differ.
    Restating,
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

    let (are_twins, restates, overlap) = if ancestry.has(earlier) {
        // A script can make two commits with one author, date and subject. Those are not copies, and each has its own
        // change and was committed when it was written.
        let is_picked_again = has_same_author && has_same_subject && (b.is_rewritten || b.patch.is_empty());
        // A forge copies the description of a pull request into its merge.
        let is_merged = b.parents.len() > 1 && !graph.ancestry(graph.first_parent(later)).has(earlier);
        // When a change lands, a rebase drops it from its branch, but keeps the empty commit that accepted it.
        let is_left_behind = b.patch.is_empty() && b.written < a.written;
        // If the squash that landed differs a little from its branch, a rebase keeps the rest of the original commit.
        let is_remainder = b.is_rewritten && b.written <= a.written && a.message.lists(&b.message.subject());
        (is_picked_again || b.message.amends(&a.message), is_merged || is_left_behind, is_remainder)
    } else {
        let is_listed = a.message.lists(&b.message.subject()) || b.message.lists(&a.message.subject());
        let is_reworded = has_same_author && a.patch.shares_a_file_with(&b.patch);
        (has_same_author && has_same_subject, false, is_listed || is_reworded || a.patch.overlaps(&b.patch))
    };
    if are_twins || is_named && has_same_author {
        Kinship::Twins
    } else if restates {
        Kinship::Restating
    } else if overlap || is_named || b.message.quotes(&a.message) || b.message.fixes_up(&a.message) {
        Kinship::Overlapping
    } else {
        Kinship::None
    }
}

/// The parts of a line, however it is spaced or wrapped. A malformed line has them too, and is refused later.
struct Parts {
    key: String,
    case: Option<String>,
    workload: Option<String>,
    amount: Option<String>,
}

impl Parts {
    fn of(line: &str) -> Self {
        let mut key: String = line.replace("%20", "").split_whitespace().collect();
        let mut cut = |mark| key.find(mark).map(|at| key.split_off(at)[1..].to_owned());
        let (amount, workload, case) = (cut('='), cut('#'), cut('@'));
        Self { key, case, workload, amount }
    }

    /// The amount as a number, and whether it is a percentage.
    fn value(&self) -> Option<(Option<f64>, bool)> {
        self.amount.as_ref().map(|amount| (amount.trim_end_matches('%').parse().ok(), amount.ends_with('%')))
    }
}

/// A line that leaves out the input or the workload is for all of them.
fn overlap(one: &Option<String>, other: &Option<String>) -> bool {
    one.is_none() || other.is_none() || one == other
}

/// Whether two lines say the same, in some workload.
pub fn are_equal(one: &str, other: &str) -> bool {
    let [a, b] = [one, other].map(Parts::of);
    a.key == b.key && a.case == b.case && a.value() == b.value() && overlap(&a.workload, &b.workload)
}

/// Whether some loss could be covered by either line.
pub fn are_for_one_loss(one: &str, other: &str) -> bool {
    let [a, b] = [one, other].map(Parts::of);
    a.key == b.key && overlap(&a.case, &b.case) && overlap(&a.workload, &b.workload)
}

pub fn have_same_key(one: &str, other: &str) -> bool {
    Parts::of(one).key == Parts::of(other).key
}

/// Roughly how much a line accepts, to choose the least among versions of it.
pub fn breadth(line: &str) -> f64 {
    Parts::of(line).value().and_then(|(amount, _)| amount).unwrap_or(f64::INFINITY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_compared_by_what_they_mean() {
        for (other, is_equal, is_for_one_loss) in [
            ("k @ a # w = 10.0", true, true),
            ("k@a=10", true, true),
            ("k@a=10%", false, true),
            ("k=10", false, true),
            ("k@b=10", false, false),
            ("k@a#v=10", false, false),
        ] {
            let line = "k@a#w=10";
            assert_eq!((are_equal(line, other), are_for_one_loss(line, other)), (is_equal, is_for_one_loss), "{other}");
        }
    }
}
