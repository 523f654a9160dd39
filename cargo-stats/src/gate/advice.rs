//! Suggests the `Stats-Accept` lines that would accept what failed: first for each number, and then a short list for
//! the whole run.

use std::collections::{BTreeMap, BTreeSet};

use num_traits::Signed;

use super::acceptance::Acceptance;
use super::allowance::{Allowance, Remainder, Size};
use super::judgement::{Advice, Judgement};
use super::pairing::Change;
use super::pairing::moves::Move;
use super::pairing::pieces::Piece;
use super::policy::Policy;
use super::tolerance::Tolerance;
use super::verdict::is_failure;
use crate::dataset::number::{Number, integer};

/// If there would be more lines than this, each number gets one line for all its cases. If that is still too many, each
/// statistic does.
const MOST_LINES: usize = 10;

/// `None` if nothing is left to accept.
pub fn for_number(allowance: &Allowance<'_>, remainder: &Remainder) -> Option<Advice> {
    let change = allowance.change;
    let does_total_fail = remainder.total.fails();
    if does_total_fail && !change.is_on_both_sides() {
        return Some(Advice::sizeless(change, &[], None));
    } else if !does_total_fail && remainder.failing.is_empty() {
        return None;
    }
    let is_by_share = change.statistic.is_instructions();
    let line = |case: Option<&str>, (size, base): (Size, Option<Number>)| Acceptance {
        key: Some(change.key()),
        case: case.map(Into::into),
        workload: None,
        amount: share(&size, base.as_ref()).filter(|_| is_by_share).map_or_else(|| size.amount(), |it| with_room(&it)),
    };
    let base_of = |it: &Move| allowance.cases.numbers(change, it).base;
    let left_in_total = |listed: &[&Move]| {
        if does_total_fail { allowance.left_in_total(allowance.demand.tolerance, listed) } else { Size::zero() }
    };
    let rank = |it: &Move| match it.sizes.both() {
        None => f64::INFINITY,
        Some(_) if is_by_share => it.share(),
        Some(_) => it.difference().abs(),
    };
    let largest = remainder.failing.iter().max_by(|a, b| rank(a).total_cmp(&rank(b)));
    let moves = largest
        .map(|it| (allowance.size_of(it), base_of(it)))
        .into_iter()
        .chain([(left_in_total(&[]), change.base.number())]);
    let at_once =
        moves.max_by_key(|(size, base)| (share(size, base.as_ref()).filter(|_| is_by_share), size.clone()))?;

    // List the failing cases. If those do not explain the total, list every case that got worse: one that does not fail
    // alone, such as a new function, may be why the total does.
    let unaccepted = allowance.movement.wrong.iter().filter(|it| allowance.left_in(it, false) != Size::zero());
    let candidates: [Vec<_>; 2] =
        [remainder.failing.iter().collect(), unaccepted.take(Advice::MOST_CASES + 1).collect()];
    let listed = candidates.into_iter().find(|it| it.len() <= Advice::MOST_CASES && left_in_total(it) == Size::zero());
    let of_case =
        |it: &Move| line(Some(allowance.cases.name(it.pair)), (allowance.left_in(it, !does_total_fail), base_of(it)));
    Some(Advice { by_case: listed.into_iter().flatten().map(of_case).collect(), at_once: line(None, at_once) })
}

fn share(size: &Size, base: Option<&Number>) -> Option<Number> {
    let Size::Of(size) = size else { return None };
    Some(size / base.filter(|base| base.is_positive())?)
}

/// A share as a percentage, with half a point added and rounded up: 3.2% becomes 4%. Instruction counts differ a little
/// between machines, and the line must hold on all of them.
fn with_room(share: &Number) -> Option<Tolerance> {
    format!("{}%", (share * integer(100) + integer(1) / integer(2)).ceil()).parse().ok()
}

impl Advice {
    /// Advice for a fault that has no size, such as a number that is gone. The fault is in these inputs, or with none,
    /// in the whole statistic. `others` is the advice for the number's other faults.
    pub(super) fn sizeless(change: &Change<'_>, inputs: &[&String], others: Option<Self>) -> Self {
        let line = |case: Option<&String>| Acceptance {
            key: Some(change.statistic.key.clone()),
            case: case.cloned(),
            workload: None,
            amount: None,
        };
        let mut by_case = Vec::new();
        if (1..=Self::MOST_CASES).contains(&inputs.len()) {
            by_case.extend(inputs.iter().map(|input| line(Some(input))));
            by_case.extend(others.iter().flat_map(Self::most_exact));
        }
        Self { by_case, at_once: line(None) }
    }

    fn most_exact(&self) -> Vec<Acceptance> {
        if self.by_case.is_empty() { vec![self.at_once.clone()] } else { self.by_case.clone() }
    }
}

/// The lines that would accept every failure of the run.
pub fn for_run(policy: &Policy, pieces: &[Piece], judgements: &[Judgement<'_>]) -> Vec<Acceptance> {
    let input = |case| Acceptance { key: None, case, workload: None, amount: None };
    let failing = pieces.iter().filter(|piece| is_failure(policy, piece));
    let inputs: Vec<_> = failing.map(|piece| input(Some(piece.name.clone()))).collect();
    let inputs = if inputs.len() > MOST_LINES / 2 { vec![input(None)] } else { inputs };

    let advised = || judgements.iter().filter_map(|it| Some((&it.change.statistic.key, it.advice.as_ref()?)));
    let by_case = advised().flat_map(|(_, advice)| advice.most_exact());
    let by_number = advised().map(|(_, advice)| advice.at_once.clone());
    let mut by_statistic = BTreeMap::new();
    for (key, advice) in advised() {
        let size =
            |line: &Acceptance| (line.amount.is_none(), line.amount.as_ref().map(|it| it.of(&Number::default())));
        let widest = by_statistic.entry(key).or_insert(&advice.at_once);
        *widest = std::cmp::max_by_key(*widest, &advice.at_once, |line| size(line));
    }
    let by_statistic =
        by_statistic.into_iter().map(|(key, line)| Acceptance { key: Some(key.clone()), ..line.clone() });

    let distinct = |mut lines: Vec<Acceptance>| {
        let mut seen = BTreeSet::new();
        lines.retain(|line| seen.insert(line.to_string()));
        lines
    };
    let mut choices = [by_case.collect(), by_number.collect()].map(distinct).into_iter();
    let numbers = choices.find(|lines| lines.len() <= MOST_LINES).unwrap_or_else(|| by_statistic.collect());
    let workload = policy.workload.clone().filter(|_| policy.has_other_workloads);
    numbers.into_iter().chain(inputs).map(|line| Acceptance { workload: workload.clone(), ..line }).collect()
}
