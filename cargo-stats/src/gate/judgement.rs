//! What the gate has found of one number.

use stats_runtime::Better;

use super::acceptance::Acceptance;
use super::pairing::Change;
use super::pairing::moves::{Move, Spread};
use super::tolerance::Tolerance;
use crate::dataset::number::Number;

pub struct Judgement<'a> {
    /// Its direction is the one that the rules gave it, so that it is shown as it was judged.
    pub change: Change<'a>,
    pub outcome: Outcome,
    /// Whether some movement of it would fail.
    pub is_watched: bool,
    /// The indices of the rules that select it.
    pub rules: Vec<usize>,
    /// It moved the wrong way somewhere, even if within its tolerance, and that is not accepted.
    pub has_slipped: bool,
    /// How it moved in each case. `None` if it is not judged, or moved in no case.
    pub spread: Option<Spread>,
    /// The cases that moved too far, and are not accepted.
    pub failing: Vec<Move>,
    /// The cases that moved too far, accepted or not.
    pub beyond: Vec<Move>,
    /// It moved the right way by more than its tolerance, in the total or in a case.
    pub has_gained: bool,
    /// The lines that accept some of what it did.
    pub accepted_by: Vec<String>,
    /// The lines that would accept its failure, if any would.
    pub advice: Option<Advice>,
    /// The confidence interval, if it was judged by the runs of `--repeat`.
    pub estimate: Option<Estimate>,
    /// A warning, if it passes and may not mean what it seems to.
    pub caveat: Option<String>,
}

impl<'a> Judgement<'a> {
    /// For a number whose movement is not looked at.
    pub(super) fn unwatched(change: Change<'a>, outcome: Outcome) -> Self {
        Self {
            change,
            outcome,
            is_watched: false,
            rules: Vec::new(),
            has_slipped: false,
            spread: None,
            failing: Vec::new(),
            beyond: Vec::new(),
            has_gained: false,
            accepted_by: Vec::new(),
            advice: None,
            estimate: None,
            caveat: None,
        }
    }
}

#[derive(Clone)]
pub enum Outcome {
    /// Why the number cannot be trusted. The verdict is undecided, whatever else fails.
    Doubtful(String),
    Fails(Fault),
    /// Why it neither holds nor fails. The verdict is undecided, unless something else fails.
    Inconclusive(String),
    /// It would fail, but for the lines that accept it.
    Accepted(Fault),
    Holds,
    Unjudged,
}

impl Outcome {
    pub fn fails(&self) -> bool {
        matches!(self, Self::Fails(_))
    }

    /// The most serious of some outcomes, in the order of the variants. Of equals, the first.
    pub(super) fn gravest(outcomes: impl IntoIterator<Item = Self>) -> Self {
        let rank = |outcome: &Self| match outcome {
            Self::Doubtful(_) => 0,
            Self::Fails(_) => 1,
            Self::Inconclusive(_) => 2,
            Self::Accepted(_) => 3,
            Self::Holds => 4,
            Self::Unjudged => 5,
        };
        outcomes.into_iter().min_by_key(rank).unwrap_or(Self::Unjudged)
    }
}

#[derive(Clone)]
pub enum Fault {
    /// It moved against this direction, or at all if there is none.
    Moved(Option<Better>, Tolerance),
    /// The total holds, but this many cases moved too far.
    Cases(usize, Option<Better>, Tolerance),
    Gone,
    LostData,
    /// These inputs had it in the base, and no longer do.
    LostIn(Vec<String>),
    /// It is new, which fails under `--exact`.
    Appeared,
    /// These inputs have it and did not before, which fails under `--exact`.
    AppearedIn(Vec<String>),
    Redeclared(Redeclaration),
    /// It is beyond a `min` or a `max`. Each has the limit, and the rule that sets it.
    Below(Number, String),
    Above(Number, String),
    /// It is no longer declared, and this rule limits it.
    GoneFrom(String),
}

/// A change to a declaration, after which its numbers would no longer be judged as they were.
#[derive(Clone, Copy)]
pub enum Redeclaration {
    Noisy,
    NoDirection,
    OtherDirection,
    OtherUnit,
}

/// Two ways to accept what one number did.
pub struct Advice {
    /// A line for each case. It is empty if the cases are too many, or do not explain the total.
    pub by_case: Vec<Acceptance>,
    /// One line for the total and all cases.
    pub at_once: Acceptance,
}

impl Advice {
    /// Past this many, advice is one line for all the cases.
    pub const MOST_CASES: usize = 5;
}

/// What repeated runs show of a change, as shares of the base.
pub struct Estimate {
    pub runs: usize,
    /// The ends of the confidence interval for the change in the total.
    pub least: f64,
    pub most: f64,
    /// The largest loss that the interval allows in the total.
    pub unseen: f64,
    /// The input whose interval allows the largest loss, and that loss, if inputs are judged.
    pub unseen_in: Option<(usize, f64)>,
}
