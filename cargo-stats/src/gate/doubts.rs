//! No guess decides a verdict. These are the reasons not to trust a number that would be judged.

use super::demand::Demand;
use super::pairing::{Change, Pairing, Sides, runs};
use super::policy::Policy;
use crate::console::and_more;
use crate::dataset::{Dataset, Origin, Statistic, key_of};
use crate::input::merges::{Merge, suggested_by};

/// The first reason not to trust a number, as a sentence that also says how to fix it.
pub fn find(policy: &Policy, pairing: &Pairing<'_>, change: &Change<'_>, demand: &Demand<'_>) -> Option<String> {
    let of_rules = rule_it_cannot_meet(policy, pairing, change, demand);
    if of_rules.is_some() || !demand.needs_value() {
        return of_rules;
    }
    let sides = pairing.compared.zip(pairing.sources(change));
    let is_extreme = pairing.sources(change).into_iter().flatten().any(|it| it.order_of_no_data(None).is_some())
        || change.order_of_no_data().is_some();
    (pairing.blind_spots.about(change).cloned())
        .or_else(|| pairing.compared.into_iter().find_map(|side| guessed_sum(side, change)))
        .or_else(|| pairing.compared.into_iter().find_map(|side| unread(side, change)))
        .or_else(|| sides.into_iter().find_map(|(side, it)| summed_extreme(policy, demand, side, it?, is_extreme)))
        .or_else(|| unsteady(pairing, change))
}

/// Finds a rule that needs a number which the baseline did not save, or which the selected cases do not have.
fn rule_it_cannot_meet(
    policy: &Policy,
    pairing: &Pairing<'_>,
    change: &Change<'_>,
    demand: &Demand<'_>,
) -> Option<String> {
    let key = &change.statistic.key;
    let is_noisy = || change.is_noisy || runs::varies(change, &pairing.cases).new;
    // In two modes, a statistic that the baseline lacks does not make the gate undecided. With `needs_current_base` it
    // fails the gate anyway, and in history the baseline cannot be saved again.
    let expects_new_statistics = policy.needs_current_base || policy.is_for_history;
    demand.rules.iter().find_map(|rule| {
        let origin = &rule.origin;
        if pairing.blind_spots.is_outside_selection(change) && rule.tightens() && demand.needs_value() {
            Some(format!("{origin} judges the gauge `{key}`, which is recorded only for whole inputs. Select inputs with --case, or leave it out"))
        } else if change.lacks_keys && (rule.has_limit() || rule.tightens() && !rule.pattern.is_match(key)) {
            Some(format!("{origin} needs each count of the keyed statistic `{key}`, and the baseline has only their total. Save the baseline again"))
        } else if change.is_unsaved.base && rule.better.is_some() && is_noisy() {
            Some(format!(
                "{origin} judges `{key}`, which is noisy, and a baseline has nothing noisy. Compare with a revision, or save as NAME.json"
            ))
        } else if change.is_unsaved.base && rule.better.is_some() && !expects_new_statistics {
            Some(format!("{origin} judges `{key}`, which is not in the baseline. Save the baseline again, with the flags of this run"))
        } else if change.is_unsaved.new && change.statistic.is_llvms() && rule.tightens() && !policy.is_for_history {
            Some(format!(
                "{origin} judges `{key}`, which the new baseline lacks. It may be zero there, or not saved. Give the new side as NAME.json"
            ))
        } else {
            None
        }
    })
}

/// Finds a number that was added up from several files, when nothing said that it should be.
fn guessed_sum(side: &Dataset, change: &Change<'_>) -> Option<String> {
    let guesses = &side.notes.guessed_sums;
    if guesses.is_empty() {
        return None;
    }
    guesses.get(&key_of(&change.statistic.declaration)).or_else(|| guesses.get(&change.key())).cloned()
}

/// Finds a number that may be in a part of a report that was not read.
fn unread(side: &Dataset, change: &Change<'_>) -> Option<String> {
    let unread = side.notes.unread.as_ref().filter(|unread| unread.may_hold(change.statistic))?;
    Some(format!("some of `{}` may be missing: {}", change.key(), unread.why))
}

/// Finds a maximum or minimum that may have been added up over several reports. A sum of maxima can fall while the true
/// maximum rises. `is_extreme` says that one side knows the number to be a maximum or minimum.
fn summed_extreme(
    policy: &Policy,
    demand: &Demand<'_>,
    side: &Dataset,
    statistic: &Statistic,
    is_extreme: bool,
) -> Option<String> {
    let is_sum = statistic.origin != Origin::Declared && matches!(statistic.kind(), "counter" | "decimal");
    if !is_sum || side.coverage.processes < 2 && !side.notes.has_summed_rows {
        return None;
    }
    let key = &statistic.key;
    let flag = match policy.merges.stated(key) {
        Some(Merge::Max | Merge::Min) if statistic.is_surely_summed() => {
            return Some(format!(
                "`{key}` was saved as a sum. Save it again, with the --max or --min that is given now"
            ));
        }
        Some(Merge::Max | Merge::Min) => return None,
        _ if is_extreme => {
            return Some(format!(
                "`{key}` is a maximum or minimum on one side, and a sum of several reports on the other. Give the same \
                 --max or --min to both"
            ));
        }
        Some(Merge::Sum) => return None,
        None if suggested_by(statistic.name())? == Merge::Min => "--min",
        None => "--max",
    };
    // Tables often have a column of peaks. If each row is judged too, a rising peak is caught even when the sum falls.
    let is_each_judged = statistic.origin == Origin::Plain
        && demand.case_tolerance.is_some()
        && !demand.has_limit()
        && !side.notes.has_summed_rows
        && side.inputs().count() as u64 >= side.coverage.processes;
    (!is_each_judged).then(|| {
        format!(
            "`{key}` is named like a maximum or minimum, and several reports have it. Pass {flag} REGEX to keep the \
             extreme, or --sum REGEX to add them up"
        )
    })
}

/// A declared number that differs between runs of one input should have been declared noisy.
fn unsteady(pairing: &Pairing<'_>, change: &Change<'_>) -> Option<String> {
    if change.may_vary() {
        return None;
    }
    let Sides { base, new } = runs::varying_pairs(change, &pairing.cases);
    let pairs = &base | &new;
    let first = pairing.cases.name(*pairs.first()?);
    let more = and_more(pairs.len() - 1);
    Some(why_unsteady(&change.key(), &format!("`{first}`{more}")))
}

/// Why a count can be neither judged nor saved in a baseline.
pub fn why_unsteady(key: &str, inputs: &str) -> String {
    format!("`{key}` differs between runs of {inputs}; make it steady, or declare it `noisy`")
}
