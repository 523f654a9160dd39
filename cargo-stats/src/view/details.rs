//! The tables of the gate's HTML page, which has room for every number and every case.

use super::cases::Comparison;
use super::failures::{Faults, acceptances, failures, worst_cases};
use super::filter::NumberFilter;
use super::{changes, functions, pieces};
use crate::gate::{Assessment, Judgement, Outcome};
use crate::page::Table;

/// Of the inputs that are not compared, how many of each kind are listed before "Show more".
const MOST_PIECES: usize = 100;

/// `remarks` are the tables of those that changed.
pub fn tables(
    assessment: &Assessment<'_>,
    comparison: &Comparison<'_>,
    filter: NumberFilter<'_>,
    remarks: Vec<Table>,
) -> Vec<Table> {
    let shown = || assessment.judgements.iter().filter(|it| filter.matches(it.change.statistic, &it.change.key()));
    let mut faults = Vec::new();
    let mut accepted = Vec::new();
    let mut others = Vec::new();
    for judgement @ Judgement { change, outcome, .. } in shown() {
        match outcome {
            Outcome::Fails(fault) => faults.push((judgement, fault)),
            Outcome::Accepted(fault) => accepted.push((judgement, fault)),
            // Its interval is in the summary, and says more than its medians.
            _ if judgement.estimate.is_some() => {}
            _ => others.push((change, matches!(outcome, Outcome::Holds))),
        }
    }
    let faults: &Faults<'_> = &super::failures::gravest_first(faults);

    let folded = |table| Table { is_folded: true, ..table };
    let of = |is_judged| others.iter().filter(|it| it.1 == is_judged).map(|it| it.0).collect::<Vec<_>>();
    let by_case = |it: &Judgement<'_>| comparison.table(&it.change, it.spread.as_ref()?);
    let rest = shown().filter(|it| !matches!(it.outcome, Outcome::Fails(_)));
    let (holding, unsettled): (Vec<_>, Vec<_>) = rest.partition(|it| matches!(it.outcome, Outcome::Holds));
    let mut failing: Vec<_> = faults.iter().filter_map(|(it, _)| by_case(it)).collect();
    // With one number, its own table is the list of the worst cases.
    let worst =
        worst_cases(faults, &assessment.cases).map(|all| if failing.len() == 1 { failing.remove(0) } else { all });
    (worst.into_iter())
        .chain(functions::of_failures(&assessment.judgements, &assessment.cases))
        .chain(failures(faults, &assessment.cases))
        .chain(acceptances(&accepted))
        .chain(pieces::tables(&assessment.pieces, MOST_PIECES))
        .chain(failing)
        .chain(unsettled.into_iter().filter_map(by_case))
        .chain(changes::tables(if faults.is_empty() { "Changes" } else { "Other changes" }, &of(true)))
        .chain(remarks.into_iter().map(folded))
        .chain(holding.into_iter().filter_map(by_case).map(folded))
        .chain(changes::tables("Not judged", &of(false)).into_iter().map(folded))
        .collect()
}
