//! Reads statistics from files, folders and standard input, and merges them. `docs/reference/inputs.md` gives the rules.

pub mod baseline;
mod batch;
mod cases;
mod claims;
pub mod committed;
mod fault;
pub mod files;
mod flat;
mod foreign;
mod json;
pub mod merges;
#[cfg(test)]
mod mutations;
mod options;
mod outline;
mod passed_over;
mod place;
mod plain;
mod prefix;
pub mod remarks;
mod scan;
mod table;
mod template;
pub mod text;
mod total;
mod window;
mod wrapped;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

pub use self::options::ReadOptions;
use crate::console::{self, and_more};
use crate::dataset::{Coverage, Dataset, Origin, Statistic, printable};

/// The error when the input is sound but holds no statistics. Test for it with `error.is::<NoData>()`.
#[derive(Debug)]
pub struct NoData {
    message: String,
    /// How many reports there were, each of a run in which nothing fired.
    pub reports: u64,
}

impl fmt::Display for NoData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for NoData {}

/// The error when processes began and none left a record. It holds how many began.
#[derive(Debug)]
pub struct AllLost(pub u64);

impl fmt::Display for AllLost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "every process was lost: {} began, and each was killed or aborted before its record", self.0)
    }
}

/// Merges every report in `paths`, and warns of what may make the total misleading.
pub fn load(paths: &[PathBuf], options: &ReadOptions) -> Result<Dataset> {
    let batch = batch::read(paths, options)?;
    for (warning, (count, first)) in &batch.warnings {
        console::warn(format_args!("{first}{}: {warning}", and_more(*count as usize - 1)));
    }
    let (mut dataset, saturated) = batch.total.finish(options);
    dataset.notes.unread = batch.unread;
    for total in &dataset.totals {
        if let Some(file) = batch.passed_over.get(&total.key) {
            let key = printable(&total.key);
            let why = format!("`{key}` is also in {file}, which is passed over; name that file to read it, or move it");
            dataset.notes.guessed_sums.insert(total.key.clone(), why);
        }
    }
    if let Some(place) = batch.repeat.filter(|_| dataset.coverage.processes > 1) {
        bail!(
            "{place}: this report repeats the counts that its process had reported at `flush()`, so the reports cannot \
             be added up. Use RUST_STATS=record. Or keep only each process's last report, and delete this row"
        );
    }
    if !dataset.has_data() {
        ensure!(batch.lost == 0, AllLost(batch.lost));
        let message = no_data(paths, batch.files, batch.warnings.contains_key(batch::DISABLED));
        return Err(NoData { message, reports: dataset.coverage.processes }.into());
    }
    // Only a folder shows which processes began.
    if batch.lost > 0 || paths.iter().any(|path| path.is_dir()) && dataset.has_declarations() {
        dataset.coverage.merge(Coverage { lost: Some(batch.lost), ..Coverage::default() });
    }

    if dataset.mixes_keys() {
        console::warn(
            "LLVM's text has descriptions where JSON and records have names, so a statistic that is in both has two \
             keys; read one format at a time",
        );
    }
    if !saturated.is_empty() {
        console::warn(format_args!(
            "overflow in the merge: these totals stop at the limit of their kind, and are not exact: {}",
            list(&saturated)
        ));
    }
    Ok(dataset)
}

/// Warns of what the gate would refuse to judge. For the commands that only show.
pub fn warn_of_guesses(dataset: &Dataset, options: &ReadOptions) {
    if let Some(repetition) = dataset.notes.repetition() {
        console::warn(format_args!("{repetition}. Only the first is counted here"));
    }
    for doubt in [dataset.notes.guess(), dataset.notes.outdated()].into_iter().flatten() {
        console::warn(doubt);
    }
    if let Some(why) = dataset.notes.other_conditions(&dataset.notes) {
        console::warn(printable(&why));
    }
    let is_summed_extreme = |total: &&Statistic| {
        total.origin != Origin::Declared
            && total.order_of_no_data(None).is_none()
            && options.merges.stated(&total.key).is_none()
            && merges::suggested_by(total.name()).is_some()
    };
    let keys: BTreeSet<_> = dataset.totals.iter().filter(is_summed_extreme).map(|total| total.key.clone()).collect();
    if dataset.coverage.processes > 1 && !keys.is_empty() {
        console::warn(format_args!(
            "summed what is named like a maximum or minimum, as these formats carry no kind: {}; to keep the extreme \
             instead, pass --max REGEX or --min REGEX",
            list(&keys)
        ));
    }
    let is_saved_as_sum = |total: &&Statistic| {
        total.is_surely_summed()
            && matches!(options.merges.stated(&total.key), Some(merges::Merge::Max | merges::Merge::Min))
    };
    let keys: BTreeSet<_> = dataset.totals.iter().filter(is_saved_as_sum).map(|total| total.key.clone()).collect();
    if dataset.coverage.processes > 1 && !keys.is_empty() {
        console::warn(format_args!(
            "summed in spite of --max or --min, which must be given when a run is saved too: {}",
            list(&keys)
        ));
    }
}

fn no_data(paths: &[PathBuf], files: u64, is_disabled: bool) -> String {
    let turn_on = "use `cargo stats run`, or an LLVM built with assertions or LLVM_FORCE_ENABLE_STATS";
    let cause = match (files, is_disabled) {
        (0, _) => "found no report in any *.json, *.stats, *.csv, *.toml, *.txt, *.log or *.stderr file".into(),
        (_, false) => format!("every report is empty, as from a build without statistics; {turn_on}"),
        _ => format!("statistics are disabled in the build that wrote this; {turn_on}"),
    };
    let first = paths.first().map(|path| files::name(path)).unwrap_or_default();
    format!("{first}{}: no data: {cause}", and_more(paths.len().saturating_sub(1)))
}

pub fn list(keys: &BTreeSet<String>) -> String {
    let shown: Vec<_> = keys.iter().take(10).map(|key| format!("`{}`", printable(key))).collect();
    shown.join(", ") + &and_more(keys.len() - shown.len())
}
