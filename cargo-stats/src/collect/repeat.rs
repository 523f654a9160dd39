//! Runs each input of a corpus as often as `--repeat` says.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::{Collector, Workload, finished, process};
use crate::console::{self, and_more};
use crate::dataset::{Dataset, Merger, printable};

/// How many inputs a warning names.
const MOST_NAMED: usize = 3;

impl Collector<'_> {
    /// Runs every input on each side. A side is a workload and the folder for its remarks. The sides take turns, so
    /// that a busy spell on the machine slows them alike.
    pub fn in_turns<const N: usize>(&self, sides: [(&Workload, Option<&Path>); N]) -> Result<[Option<Dataset>; N]> {
        let mergers = sides.map(|_| Mutex::new(Merger::default()));
        let outcome = self.in_parallel("Running", self.inputs.paths.iter(), |(name, path), progress| {
            let mut runs = sides.map(|_| Vec::<Dataset>::new());
            let rounds = self.each.repeat.unwrap_or(1);
            for round in (0..rounds).rev() {
                // The order of the sides alternates. The last side runs last, so that any files left behind are its
                // own.
                for side in (0..N).map(|side| if round % 2 == 0 { side } else { N - 1 - side }) {
                    if runs[side].first().is_some_and(|run| !is_whole(run)) {
                        continue;
                    }
                    let workload = sides[side].0;
                    let remarks = sides[side].1.filter(|_| runs[side].is_empty());
                    let (run, complaint) = Collector { remarks, ..self.clone() }.run_on(workload, name, path)?;
                    if let Some(complaint) = complaint {
                        progress.suspend(|| console::warn(complaint));
                    }
                    // If one run fails, it replaces the others. Otherwise a rare crash would go unseen.
                    if !is_whole(&run) {
                        runs[side].clear();
                    }
                    runs[side].push(run);
                }
            }
            for (merger, dataset) in mergers.iter().zip(runs.map(Dataset::of_runs)) {
                merger.lock().unwrap_or_else(PoisonError::into_inner).add_dataset(dataset);
            }
            Ok(())
        });
        process::check_interrupt(&sides[N - 1].0.name).and(outcome)?;
        let datasets = mergers.map(|it| finished(it.into_inner().unwrap_or_else(PoisonError::into_inner).finish().0));
        let mut warnings: Vec<_> = datasets.iter().flatten().flat_map(Dataset::unsteady).map(warning).collect();
        warnings.sort();
        warnings.dedup();
        for warning in warnings.iter() {
            console::warn(printable(warning));
        }
        Ok(datasets)
    }
}

fn is_whole(run: &Dataset) -> bool {
    let is_sound = run.inputs().all(|it| it.failure.is_none() && it.input.is_some_and(|input| input.lost == 0));
    is_sound && run.has_data() && !run.coverage.has_dropped && !run.coverage.has_dropped_cases
}

fn warning((key, inputs): (&str, Vec<&str>)) -> String {
    let (named, rest) = inputs.split_at(inputs.len().min(MOST_NAMED));
    let more = and_more(rest.len());
    format!("`{key}` is not declared noisy, but differs between runs of {}{more}", named.join(", "))
}
