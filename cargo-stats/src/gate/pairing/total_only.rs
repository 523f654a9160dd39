//! Keyed statistics of which a baseline holds only the total.
//!
//! A baseline of version 1 has no keys for an input that had more than 1,024 of them. To compare like with like, the
//! other side's keys in that input are folded into one total too, which is judged as `(other)`. The keys of the other
//! inputs stay exact.

use stats_runtime::value::Value;

use super::Sides;
use crate::dataset::{Case, CaseValue, Dataset, overflowed};

pub fn fold_keys(mut sides: Sides<&mut Dataset>) {
    let baselines = sides.as_ref().into_iter().filter(|side| side.coverage.is_baseline);
    if !baselines.flat_map(|side| &side.totals).any(|total| total.is_past_cap()) {
        return;
    }
    // For each side and column, where both sides have that statistic.
    let twins = sides.as_ref().map(|side| -> Vec<_> {
        side.totals.iter().map(|total| sides.as_ref().map(|side| side.column_of(total))).collect()
    });
    if sides.as_ref().into_iter().any(|side| side.cases.is_empty()) {
        for columns in twins.into_iter().flatten() {
            fold(sides.as_mut().zip(columns).map(|(side, column)| Some(&mut side.totals[column?].value)));
        }
        return;
    }
    let mut rests = sides.as_ref().map(|side| side.outside_cases());
    for columns in twins.as_ref().into_iter().flatten() {
        fold(rests.as_mut().zip(*columns).map(|(rests, column)| Some(&mut rests[column?])));
    }
    let outermost = sides.as_mut().map(|side| side.cases.iter_mut().filter(|case| case.path.len() == 1));
    for mut cases in outermost.in_step(|base, new| base.path.cmp(&new.path)) {
        let touched = cases
            .as_ref()
            .zip(twins.as_ref())
            .into_iter()
            .flat_map(|(case, twins)| case.iter().flat_map(|case| &case.values).map(|(column, _)| twins[*column]));
        for columns in touched.collect::<Vec<_>>() {
            fold(cases.as_mut().zip(columns).map(|(case, column)| value_in(case.as_mut()?, column?)));
        }
    }
    for (side, rests) in sides.zip(rests) {
        side.add_up_again(rests);
    }
}

/// A case's value in a column. `None` if it has none, or only a plain count.
fn value_in(case: &mut Case, column: usize) -> Option<&mut Value> {
    let index = case.values.binary_search_by_key(&column, |(at, _)| *at).ok()?;
    if let CaseValue::Other(value) = &mut case.values[index].1 { Some(value) } else { None }
}

fn fold(values: Sides<Option<&mut Value>>) {
    let has_overflow = |value: &&mut Value| matches!(value, Value::Keyed(counts) if counts.overflow() != 0);
    if values.as_ref().into_iter().flatten().any(has_overflow) {
        for value in values.into_iter().flatten() {
            if let Value::Keyed(counts) = value {
                *value = overflowed(counts.total());
            }
        }
    }
}
