//! Takes each number through the stages of the gate.

use super::acceptance::Acceptance;
use super::allowance::Allowance;
use super::demand::Demand;
use super::judgement::{Advice, Fault, Judgement, Outcome};
use super::pairing::absence::Absence;
use super::pairing::{Change, Pairing};
use super::policy::Policy;
use super::repeats::Repeats;
use super::{advice, doubts, limits, movement, warnings};
use crate::dataset::{Direction, is_row};

pub fn judge_all<'a>(policy: &Policy, pairing: &Pairing<'a>) -> Vec<Judgement<'a>> {
    let Pairing { changes, cases, .. } = pairing;
    let selecting = |change| (0..policy.rules.len()).filter(|at| policy.rules[*at].selects(change)).collect::<Vec<_>>();
    let demand = |change, rules: &[usize]| {
        Demand::new(policy, rules.iter().map(|at| &policy.rules[*at]).collect(), change, cases)
    };
    // All the numbers that vary share one chance of a false failure, so they are counted first.
    let mut repeats = Repeats::default();
    for change in changes.iter().filter(|_| cases.is_repeated()) {
        if let Ok(demand) = demand(change, &selecting(change)) {
            repeats.expect(change, &demand, cases);
        }
    }
    let judge = |change| {
        let rules = selecting(change);
        let judgement = match demand(change, &rules) {
            Ok(demand) => judge_number(policy, pairing, &mut repeats, change, &demand),
            Err(conflict) => Judgement::unwatched(change.clone(), Outcome::Doubtful(conflict)),
        };
        Judgement { rules, ..judgement }
    };
    changes.iter().map(judge).collect()
}

fn judge_number<'a>(
    policy: &Policy,
    pairing: &Pairing<'a>,
    repeats: &mut Repeats,
    change: &Change<'a>,
    demand: &Demand<'_>,
) -> Judgement<'a> {
    let mut change = change.clone();
    if let Some(doubt) = doubts::find(policy, pairing, &change, demand) {
        return Judgement::unwatched(change, Outcome::Doubtful(doubt));
    }
    if let Some(better) = demand.better() {
        change.direction = Direction::Stated(better);
        change.is_main = true;
    }
    let mut judgement = match demand.watch {
        None => Judgement::unwatched(change, Outcome::Unjudged),
        Some(_) if repeats.samples(&change, demand, &pairing.cases) => repeats.judge(change, demand, &pairing.cases),
        Some(_) => judge_steady(change, demand, pairing),
    };
    if let Some(absence) = pairing.absences.of(&judgement.change).filter(|_| demand.needs_value()) {
        add_absence(&mut judgement, absence, demand);
    }
    if let Some(redeclaration) = demand.redeclaration {
        add_sizeless_fault(&mut judgement, Fault::Redeclared(redeclaration), &[], demand);
    }
    // If there are two faults, the first is reported. A broken limit comes first, since no line can accept it.
    judgement.outcome = Outcome::gravest([limits::check(&judgement.change, &demand.rules), judgement.outcome]);
    Judgement { caveat: warnings::caveat(&judgement, demand.tolerance), ..judgement }
}

fn judge_steady<'a>(change: Change<'a>, demand: &Demand<'_>, pairing: &Pairing<'_>) -> Judgement<'a> {
    let movement = movement::measure(&change, demand, &pairing.cases);
    let allowance = Allowance::new(&change, demand, &pairing.cases, &movement);
    let remainder = allowance.remainder();
    let advice = advice::for_number(&allowance, &remainder);
    Judgement {
        is_watched: true,
        has_slipped: remainder.has_slipped,
        has_gained: movement.has_gained,
        spread: movement.spread,
        beyond: movement.beyond,
        failing: remainder.failing,
        accepted_by: remainder.lines_in_use,
        advice,
        ..Judgement::unwatched(change, Outcome::gravest([remainder.total, remainder.cases]))
    }
}

/// Absent is not zero, and never a gain. The inputs that lack the number on one side are in neither total.
fn add_absence(judgement: &mut Judgement<'_>, absence: &Absence, demand: &Demand<'_>) {
    if let Some(why) = &absence.why_inconclusive {
        let outcome = std::mem::replace(&mut judgement.outcome, Outcome::Unjudged);
        judgement.outcome = Outcome::gravest([outcome, Outcome::Inconclusive(why.clone())]);
    } else if demand.watch.is_some() {
        // A row that gains a number may have moved from another table of its file, and that can be a loss.
        let gained: Vec<_> =
            absence.gained_in.iter().filter(|it| demand.better().is_none() || is_row(it)).cloned().collect();
        if !gained.is_empty() {
            add_sizeless_fault(judgement, Fault::AppearedIn(gained.clone()), &gained, demand);
        }
    }
    if !absence.lost_in.is_empty() {
        add_sizeless_fault(judgement, Fault::LostIn(absence.lost_in.clone()), &absence.lost_in, demand);
    }
}

/// Adds a fault that only a line with no amount accepts. The fault is in `inputs`, or in the whole statistic if that is
/// empty.
fn add_sizeless_fault(judgement: &mut Judgement<'_>, fault: Fault, inputs: &[String], demand: &Demand<'_>) {
    let is_relevant = |line: &&&Acceptance| line.case.as_ref().is_none_or(|case| inputs.binary_search(case).is_ok());
    let lines: Vec<_> = demand.lines.iter().filter(|line| line.amount.is_none()).filter(is_relevant).collect();
    let is_named = |input: &&String| lines.iter().any(|line| line.case.as_ref() == Some(input));
    let left: Vec<_> = inputs.iter().filter(|input| !is_named(input)).collect();
    let is_accepted = lines.iter().any(|line| line.case.is_none()) || !inputs.is_empty() && left.is_empty();

    judgement.accepted_by.extend(lines.iter().map(ToString::to_string));
    judgement.accepted_by.dedup();
    if !is_accepted {
        let others = judgement.advice.take();
        judgement.advice = Some(Advice::sizeless(&judgement.change, &left, others));
    }
    let ours = if is_accepted { Outcome::Accepted(fault) } else { Outcome::Fails(fault) };
    judgement.outcome = Outcome::gravest([ours, std::mem::replace(&mut judgement.outcome, Outcome::Unjudged)]);
}
