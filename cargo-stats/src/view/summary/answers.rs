//! The summary's first two lines: does it pass, what got worse, is it slower, what got better, and is the gate looser?

use std::collections::BTreeSet;

use super::findings::{Conclusion, Findings, HeadlineCounts, Speed};
use super::standing::Standing;
use super::statistics::{StatisticRow, Trend};
use crate::view::spell::{self, counted};

pub fn headline(all: &[Findings]) -> String {
    let sum = |count: fn(&HeadlineCounts) -> usize| all.iter().map(|it| count(&it.tally)).sum::<usize>();
    let mut judged = counted(sum(|it| it.judged), "judged statistic", "judged statistics");
    judged.extend(some(sum(|it| it.cases), "case", "cases").map(|cases| format!(", over {cases}")));
    let rest = some(sum(|it| it.unjudged), "other statistic is", "other statistics are")
        .map(|it| format!(" {it} not judged."));
    let rest = rest.unwrap_or_default();
    match Conclusion::of(all) {
        Conclusion::Undecided(_) => match some(sum(|it| it.undecided), "statistic", "statistics") {
            Some(undecided) => format!("Undecided: cannot tell whether {undecided} got worse."),
            None if sum(|it| it.judged) == 0 => "Undecided: nothing could be judged.".into(),
            None => format!("Undecided: {judged}.{rest}"),
        },
        Conclusion::Failed => {
            let causes = [
                Some(sum(|it| it.failed))
                    .filter(|failed| *failed > 0)
                    .map(|failed| format!("{} of {judged}", spell::whole(failed))),
                some(sum(|it| it.gone_inputs), "input is", "inputs are").map(|it| format!("{it} gone")),
                some(sum(|it| it.new_inputs), "input is", "inputs are")
                    .map(|it| format!("{it} new or no longer failing, which --exact forbids")),
                all.iter().any(|it| !it.tally.lag.is_none()).then(|| "the baseline is out of date".into()),
            ];
            let rest = if sum(|it| it.failed) > 0 { &rest } else { "" };
            format!("Failed: {}.{rest}", causes.into_iter().flatten().collect::<Vec<_>>().join("; "))
        }
        Conclusion::Passed => match (costs(all), caveat(all)) {
            (Some(costs), None) => format!("Passed, at a cost: {costs}."),
            (Some(costs), Some(caveat)) => format!("Passed, at a cost: {costs}; and {caveat}."),
            (None, Some(caveat)) => format!("Passed, but {caveat}."),
            (None, None) => format!("Passed: {judged}.{rest}"),
        },
    }
}

/// The losses that were saved or accepted.
fn costs(all: &[Findings]) -> Option<String> {
    let keys = keys(all, |row| row.trend == Trend::Worse);
    let has_broken_input = || {
        all.iter()
            .any(|it| it.inputs.has(Standing::Saved) && it.statistics.iter().all(|row| row.standing != Standing::Saved))
    };
    let hidden =
        some(all.iter().map(|it| it.hidden_costs).sum(), "number that --filter hides", "numbers that --filter hides");
    let costs = [
        hidden.map(|hidden| format!("{hidden} got worse")),
        (!keys.is_empty()).then(|| format!("{} got worse", spell::list(keys.iter().map(|(_, key)| key), 2))),
        (keys.is_empty() && has_broken_input()).then(|| "an input now fails".into()),
        all.iter().any(|it| matches!(it.speed, Some(Speed::Slower { .. }))).then(|| "it is slower".into()),
    ];
    let costs: Vec<_> = costs.into_iter().flatten().collect();
    (!costs.is_empty()).then(|| costs.join("; "))
}

fn caveat(all: &[Findings]) -> Option<&'static str> {
    if all.iter().any(|it| !it.loosened.is_empty()) {
        Some("it loosens the gate")
    } else if all.iter().any(|it| !it.altered.is_empty()) {
        Some("it changes what the gate runs")
    } else {
        all.iter().any(|it| it.has_unknown_cost).then_some("what it costs in statistics is unknown")
    }
}

/// The rest of the answers, and what was compared.
pub fn paragraph(all: &[Findings], names_workloads: bool) -> Option<String> {
    let count = |trend| some(keys(all, |row| row.trend == trend).len(), "statistic", "statistics");
    let is_still = all
        .iter()
        .all(|it| it.statistics.is_empty() && it.inputs.is_empty() && it.notes.is_empty() && it.hidden_costs == 0);
    let is_decided = !matches!(Conclusion::of(all), Conclusion::Undecided(_));
    let is_complete = is_decided && all.iter().all(|it| !it.has_unknown_cost);
    let gone = [count(Trend::Gone), some(all.iter().map(|it| it.gone_inputs).sum(), "input", "inputs")];
    let gone = Some(spell::list(gone.into_iter().flatten(), 2)).filter(|gone| !gone.is_empty());
    let gone = gone.map(|it| format!("{it} can no longer be compared, and may have got worse."));
    // With `--since`, one statistic may have a loss that was saved, and a small one that was not.
    let worse = keys(all, |row| row.trend == Trend::Worse);
    let slipped = keys(all, |row| row.trend == Trend::Slipped).into_iter().filter(|key| !worse.contains(key));
    let worse = match (count(Trend::Worse), some(slipped.count(), "statistic", "statistics")) {
        (Some(worse), None) => Some(format!("{worse} got worse.")),
        (Some(worse), Some(slipped)) => Some(format!("{worse} got worse, and {slipped} more within the tolerance.")),
        (None, Some(slipped)) => Some(format!("{slipped} got worse, within the tolerance.")),
        (None, None) if is_still && is_complete && gone.is_none() => Some("No judged statistic moved.".into()),
        // A filter may hide it, and the first line has said what fails.
        (None, None) if all.iter().any(|it| it.tally.failed + it.hidden_costs > 0) || gone.is_some() => None,
        (None, None) if all.iter().any(|it| matches!(it.speed, Some(Speed::Slower { .. }))) => {
            is_complete.then(|| "Only the instructions got worse.".into())
        }
        (None, None) => is_complete.then(|| "No statistic got worse.".into()),
    };
    let speeds = all.iter().filter_map(|it| Some(speed(it.speed.as_ref()?, it.label(names_workloads))));
    let gate = match all.iter().map(|it| it.loosened.len()).sum() {
        0 if all.iter().any(|it| !it.altered.is_empty()) => Some("What the gate runs has changed.".into()),
        0 => (is_complete && all.iter().any(|it| it.has_compared_settings)).then(|| "The gate is no looser.".into()),
        ways => Some(format!("The gate is looser, in {}.", counted(ways, "way", "ways"))),
    };
    let unlisted = some(all.iter().map(|it| it.tally.unlisted).sum(), "number that is", "numbers that are");
    let mut seen = BTreeSet::new();
    let sentences: Vec<_> = (worse.into_iter().chain(gone).chain(speeds))
        .chain(count(Trend::Better).map(|better| format!("{better} got better.")))
        .chain(gate)
        .chain(unlisted.map(|it| format!("{it} not judged also changed; `--full` shows all.")))
        .chain(all.iter().filter_map(|it| it.sides.clone()).filter(|sides| seen.insert(sides.clone())))
        .collect();
    (!sentences.is_empty()).then(|| sentences.join(" "))
}

fn speed(speed: &Speed, workload: &str) -> String {
    let subject = if workload.is_empty() { "It" } else { workload };
    match speed {
        Speed::Slower { total, most: None } => format!("{subject} is slower: {total} instructions."),
        Speed::Slower { total, most: Some(most) } => {
            format!("{subject} is slower: {total} instructions in all, and {most} in the worst input.")
        }
        Speed::Faster { total } => format!("{subject} is faster: {total} instructions."),
        Speed::Same { total } => format!("{subject} is within its tolerance for speed: {total} instructions."),
    }
}

/// The workload and key of each row that is wanted, apart from the instructions, which have a sentence of their own.
fn keys(all: &[Findings], is_wanted: impl Fn(&StatisticRow) -> bool) -> Vec<(Option<&String>, &String)> {
    let rows = all.iter().flat_map(|it| it.statistics.iter().map(|row| (it.workload.as_ref(), row)));
    let wanted = rows.filter(|(_, row)| !row.is_instructions && is_wanted(row));
    let mut seen = BTreeSet::new();
    wanted.map(|(workload, row)| (workload, &row.key)).filter(|key| seen.insert(*key)).collect()
}

fn some(count: usize, one: &str, many: &str) -> Option<String> {
    (count > 0).then(|| counted(count, one, many))
}
