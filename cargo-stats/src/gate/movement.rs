//! Measures how far a steady number moved the wrong way, in the total and in each case, before anything is accepted.

use num_traits::Zero;

use super::demand::Demand;
use super::judgement::{Fault, Outcome};
use super::pairing::cases::PairedCases;
use super::pairing::moves::{Move, Spread};
use super::pairing::{Change, SideValue, Sides, Status};
use super::tolerance::Tolerance;

pub struct Movement {
    /// The outcome for the total, with its tolerance.
    pub total: Outcome,
    /// Whether the total would fail with no tolerance.
    pub has_total_slipped: bool,
    /// How it moved in each case. `None` if it moved in none, or if cases do not matter here.
    pub spread: Option<Spread>,
    /// The cases that moved the wrong way, by however little.
    pub wrong: Vec<Move>,
    /// Those of them that are judged alone, and moved by more than their tolerance.
    pub beyond: Vec<Move>,
    /// Whether the total, or a case that is judged alone, moved the right way by more than its tolerance.
    pub has_gained: bool,
}

/// Each outermost case is judged as the total is, so that a gain in one cannot hide a loss in another.
pub fn measure(change: &Change<'_>, demand: &Demand<'_>, cases: &PairedCases<'_>) -> Movement {
    let better = demand.better();
    let do_cases_matter = demand.case_tolerance.is_some() || !demand.lines.is_empty() || cases.has_summaries();
    let spread = (change.is_on_both_sides() && do_cases_matter).then(|| cases.spread(change)).flatten();
    let moves = spread.iter().flat_map(Spread::moves);
    let wrong: Vec<_> = moves.filter(|it| better.is_none() || it.is_worse(better)).copied().collect();
    let is_beyond = |it: &&Move| {
        let Some(tolerance) = demand.tolerance_in(it.pair, cases) else { return false };
        let is_allowed = || cases.numbers(change, it).both().is_some_and(|numbers| tolerance.allows(&numbers));
        cases.is_on_both_sides(it.pair) && (tolerance.is_zero() || !is_allowed())
    };
    let has_case_gained =
        better.is_some() && spread.iter().flat_map(Spread::moves).any(|it| !it.is_worse(better) && is_beyond(&it));
    let has_total_gained =
        better.and_then(|better| change.is_improvement(better)) == Some(true) && !is_within(change, demand.tolerance);
    Movement {
        has_gained: has_case_gained || has_total_gained,
        total: of_total(change, demand, demand.tolerance),
        has_total_slipped: of_total(change, demand, &Tolerance::default()).fails(),
        beyond: wrong.iter().filter(is_beyond).copied().collect(),
        wrong,
        spread,
    }
}

fn of_total(change: &Change<'_>, demand: &Demand<'_>, tolerance: &Tolerance) -> Outcome {
    let better = demand.better();
    let moved = || Outcome::Fails(Fault::Moved(better, tolerance.clone()));
    let is_blank = || change.new == SideValue::NoData || change.new.number().is_some_and(|it| it.is_zero());
    match (change.status(), better.and_then(|better| change.is_improvement(better))) {
        (Status::Same, _) | (_, Some(true)) => Outcome::Holds,
        (Status::Gone, _) => Outcome::Fails(Fault::Gone),
        (Status::Rose | Status::Fell, _) if is_within(change, tolerance) => Outcome::Holds,
        (Status::Rose | Status::Fell, _) | (Status::GainedData, Some(false)) => moved(),
        (Status::LostData, _) => Outcome::Fails(Fault::LostData),
        (Status::New, _) if better.is_some() || is_blank() => Outcome::Unjudged,
        // A ratio whose whole was zero in the base.
        (Status::GainedData, None) if better.is_some() => Outcome::Unjudged,
        (Status::New | Status::GainedData, _) => Outcome::Fails(Fault::Appeared),
        (Status::Differs, _) if better.is_none() && tolerance.is_zero() => moved(),
        (Status::Differs, _) if change.is_main => unknown_kind(change),
        // Only a histogram's buckets differ. Its count, sum and extremes are the same.
        (Status::Differs, _) => Outcome::Unjudged,
    }
}

fn is_within(change: &Change<'_>, tolerance: &Tolerance) -> bool {
    Sides { base: change.base.number(), new: change.new.number() }.both().is_some_and(|it| tolerance.allows(&it))
}

pub fn unknown_kind(change: &Change<'_>) -> Outcome {
    let key = change.key();
    let kind = change.statistic.kind();
    Outcome::Doubtful(format!("`{key}` is of the unknown kind `{kind}`: update cargo-stats, or ignore it in a rule"))
}
