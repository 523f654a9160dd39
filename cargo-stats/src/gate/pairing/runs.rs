//! What each run of a repeated input gave for one number.

use std::collections::BTreeSet;

use num_traits::ToPrimitive;

use super::cases::PairedCases;
use super::change::Change;
use super::sides::Sides;
use crate::dataset::{Case, CaseValue, Terms, amount};

pub struct Samples {
    /// The total of each round: the sum of every input's first run, of every input's second run, and so on.
    pub total: Sides<Vec<f64>>,
    /// The runs of each input, with the index of its pair of cases, in order.
    pub inputs: Vec<(usize, Sides<Vec<f64>>)>,
}

/// For each side, the pairs in whose runs this number differs.
pub fn varying_pairs(change: &Change<'_>, cases: &PairedCases<'_>) -> Sides<BTreeSet<usize>> {
    let mut varying = Sides::<BTreeSet<_>>::default();
    let columns = cases.columns(change);
    for pair in cases.pairs_with_varying(columns) {
        for ((pairs, values), column) in varying.as_mut().zip(values_by_run(change, cases, pair)).zip(columns) {
            let mut numbers = values.into_iter().map(|value| number(change, column, value));
            if numbers.next().is_some_and(|first| numbers.any(|other| other != first)) {
                pairs.insert(pair);
            }
        }
    }
    varying
}

/// For each side, whether this number differs between the runs of some input.
pub fn varies(change: &Change<'_>, cases: &PairedCases<'_>) -> Sides<bool> {
    varying_pairs(change, cases).map(|pairs| !pairs.is_empty())
}

/// The error names an input that has no data in some runs.
pub fn of<'a>(change: &Change<'_>, cases: &PairedCases<'a>) -> Result<Samples, &'a str> {
    let columns = cases.columns(change);
    let mut inputs = Vec::new();
    let mut sums = Sides::<Option<Vec<Terms>>>::default();
    for pair in 0..cases.pairs.len() {
        let values = values_by_run(change, cases, pair);
        let numbers = values
            .as_ref()
            .zip(columns)
            .map(|(values, column)| values.iter().map(|value| number(change, column, *value)).collect::<Vec<_>>());
        if numbers.as_ref().into_iter().flatten().all(Option::is_none) {
            continue;
        }
        inputs.push((pair, numbers.map(|side| side.into_iter().collect()).both().ok_or(cases.name(pair))?));
        for (sums, values) in sums.as_mut().zip(values).into_iter().filter(|_| !cases.is_summary(pair)) {
            let sums = sums.get_or_insert_with(|| values.iter().map(|_| Terms::default()).collect());
            sums.truncate(values.len());
            for (sum, value) in sums.iter_mut().zip(values) {
                if let Some(value) = value {
                    sum.add(value.get().into_owned());
                }
            }
        }
    }
    let total = sums.zip(columns).map(|(sums, column)| {
        let sums = sums.into_iter().flatten().map(|sum| sum.finish().map(|(sum, _)| CaseValue::new(sum)));
        sums.filter_map(|sum| number(change, column, sum.as_ref())).collect()
    });
    Ok(Samples { total, inputs })
}

/// A case that was not repeated has one run.
fn values_by_run<'a>(change: &Change<'_>, cases: &PairedCases<'a>, pair: usize) -> Sides<Vec<Option<&'a CaseValue>>> {
    let of = |case: &'a Case, column: usize| {
        let values = case.runs.iter().map(move |run| run.iter().find(|it| it.0 == column).map(|it| &it.1));
        let is_steady = values.clone().all(|value| value.is_none());
        if is_steady { vec![case.value(column); case.runs.len().max(1)] } else { values.collect() }
    };
    cases.pairs[pair].zip(cases.columns(change)).map(|(family, column)| match (family, column) {
        (Some(family), Some((column, _))) => of(&family[0], column),
        _ => vec![None; family.map_or(1, |family| family[0].runs.len().max(1))],
    })
}

/// `None` is no data.
fn number(change: &Change<'_>, column: Option<(usize, bool)>, value: Option<&CaseValue>) -> Option<f64> {
    let suffix = change.suffix.as_deref();
    let part = suffix.filter(|_| column.is_some_and(|(_, is_part)| is_part));
    value.map_or_else(|| change.statistic.untouched(suffix), |value| amount(value, part))?.to_f64()
}
