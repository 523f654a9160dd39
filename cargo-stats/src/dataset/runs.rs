//! Several runs of one input, as one dataset that keeps each run's value of what varies.

use std::collections::{BTreeMap, BTreeSet};

use super::{CaseValue, Coverage, Dataset, Merger, Origin, ReportCounts, Statistic, amount};

/// The most runs of one input.
pub const MOST_RUNS: usize = 100;

impl Dataset {
    /// Combines the runs of one input. Each statistic takes all its values from the run in which its total is the
    /// median, so that its inner cases still add up.
    pub fn of_runs(mut runs: Vec<Self>) -> Self {
        if runs.len() == 1 {
            return runs.remove(0);
        }
        let mut sizes = BTreeMap::<&str, Vec<_>>::new();
        for (index, run) in runs.iter().enumerate() {
            for total in &run.totals {
                let size = amount(&CaseValue::new(total.value.clone()), total.main_suffix());
                sizes.entry(&total.key).or_default().push((size, index));
            }
        }
        for sizes in sizes.values_mut() {
            sizes.sort();
        }
        let median = |key: &str| sizes[key][(sizes[key].len() - 1) / 2].1;

        let mut merger = Merger::default();
        for (index, run) in runs.iter().enumerate() {
            let mut part = run.clone();
            part.retain(|total| median(&total.key) == index);
            if index > 0 {
                part.notes.reports = ReportCounts::default();
                part.coverage = Coverage { processes: 0, scopes: 0, ..part.coverage };
                for input in part.cases.iter_mut().flat_map(|case| &mut case.input) {
                    input.processes = 0;
                    input.lost = 0;
                }
            }
            merger.add_dataset(part);
        }
        let mut whole = merger.finish().0;
        for run in &mut runs {
            let columns: Vec<_> = run.totals.iter().map(|total| whole.column_of(total)).collect();
            run.cases.retain(|case| case.path.len() == 1);
            for case in &mut run.cases {
                case.move_to(&columns);
            }
        }
        for case in whole.cases.iter_mut().filter(|case| case.path.len() == 1) {
            let each: Vec<_> = runs.iter().map(|run| run.outermost(case.name())).collect();
            let values = || each.iter().map(|it| it.map_or(&[][..], |it| &it.values));
            let varies =
                |column: &usize| each.iter().any(|it| it.and_then(|it| it.value(*column)) != case.value(*column));
            let varying: BTreeSet<_> = values().flatten().map(|(column, _)| *column).filter(varies).collect();
            case.runs = values().map(|it| it.iter().filter(|it| varying.contains(&it.0)).cloned().collect()).collect();
        }
        whole
    }

    /// The statistics that differ between runs although they should not, each with the inputs on which they do.
    pub fn unsteady(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut inputs = BTreeMap::<_, Vec<_>>::new();
        for case in &self.cases {
            let columns: BTreeSet<_> = case.runs.iter().flatten().map(|(column, _)| *column).collect();
            for total in columns.into_iter().map(|column| &self.totals[column]).filter(|total| !total.may_vary()) {
                inputs.entry(&*total.key).or_default().push(case.name());
            }
        }
        inputs
    }
}

impl Statistic {
    /// Whether it may differ between runs. Other formats cannot declare a number noisy, so all their numbers may.
    pub fn may_vary(&self) -> bool {
        self.is_noisy() || self.origin != Origin::Declared
    }
}
