//! Lets each commit of a range be judged by the same statistics and directions: those of its last.

use std::collections::BTreeSet;

use crate::dataset::{Case, Coverage, Dataset, Direction, Input, Merger};

/// Gives each statistic that has no direction the one that it has at the end.
pub fn with_directions_of(end: &Dataset, mut dataset: Dataset) -> Dataset {
    for total in dataset.totals.iter_mut().filter(|total| total.declaration.direction == Direction::Unstated) {
        if let Some(column) = end.column_of(total) {
            total.declaration.direction = end.totals[column].declaration.direction;
        }
    }
    dataset
}

/// The keys of the end's statistics that a base does not declare.
pub fn missing_from(base: &Dataset, end: &Dataset) -> BTreeSet<String> {
    let keys: BTreeSet<_> = base.totals.iter().map(|total| &total.key).collect();
    let missing = end.totals.iter().filter(|total| base.coverage.is_complete && !keys.contains(&total.key));
    missing.map(|total| total.key.clone()).collect()
}

/// The base, with these statistics as a later commit has them.
pub fn graft(base: Dataset, mut later: Dataset, keys: &BTreeSet<String>) -> Dataset {
    later.retain(|total| keys.contains(&total.key));
    later.coverage = Coverage::default();
    let has_case = |case: &Case| case.input.is_none() || base.outermost(case.name()).is_some();
    later.cases.retain(|case| (case.input.is_some() || !case.values.is_empty()) && has_case(case));
    for case in &mut later.cases {
        // The base counts the input's processes already.
        case.input = case.input.map(|input| Input { processes: 0, lost: 0, ..input });
        case.failure = None;
    }
    let mut merger = Merger::default();
    for dataset in [base, later] {
        merger.add_dataset(dataset);
    }
    merger.finish().0
}

pub fn finished_inputs(dataset: &Dataset) -> BTreeSet<String> {
    dataset.inputs().filter(|input| input.failure.is_none()).map(|input| input.name().into()).collect()
}

/// The base, with these inputs as a later commit has them.
pub fn graft_inputs(mut base: Dataset, mut later: Dataset, names: &BTreeSet<String>) -> Dataset {
    if names.is_empty() {
        return base;
    }
    base.split_off(|name| names.contains(name));
    let mut inputs = later.split_off(|name| names.contains(name));
    inputs.retain(|total| !base.coverage.is_complete || base.column_of(total).is_some());
    let processes = inputs.inputs().filter_map(|case| case.input).map(|input| input.processes).sum();
    inputs.coverage =
        Coverage { processes, lost: Some(0), is_complete: base.coverage.is_complete, ..Coverage::default() };
    let mut merger = Merger::default();
    for dataset in [base, inputs] {
        merger.add_dataset(dataset);
    }
    merger.finish().0
}
