//! Reads statistics from files, folders and standard input, and merges them. `docs/inputs.md` gives the rules.

pub mod baseline;
mod batch;
mod cases;
mod fault;
pub mod files;
mod flat;
mod foreign;
mod json;
#[cfg(test)]
mod mutations;
mod outline;
mod plain;
mod prefix;
pub mod remarks;
mod scan;
mod table;
mod template;
pub mod text;
mod total;
mod window;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use regex::Regex;

use crate::console;
use crate::dataset::{Coverage, Dataset, printable};

#[derive(clap::Args, Clone, Default)]
#[group(id = "input")]
pub struct Options {
    /// In LLVM's formats, merge the keys that match by maximum, not by sum
    #[arg(long, value_name = "REGEX")]
    pub max: Vec<Regex>,
    /// Make each file a case, named by its path under the folder, or by the first group of REGEX in that
    #[arg(long, value_name = "REGEX", require_equals = true, value_parser = with_group)]
    pub by_file: Option<Option<Regex>>,
    /// The folder is the one that a workload was given, so plain numbers there are meant for us.
    #[arg(skip)]
    pub is_workloads: bool,
}

impl Options {
    /// The flags, to be typed again.
    pub fn words(&self) -> Vec<String> {
        let by_file =
            self.by_file.iter().map(|it| it.as_ref().map_or("--by-file".into(), |it| format!("--by-file={it}")));
        self.max.iter().flat_map(|pattern| ["--max".into(), pattern.to_string()]).chain(by_file).collect()
    }
}

fn with_group(text: &str) -> Result<Regex> {
    let pattern = Regex::new(text)?;
    ensure!(pattern.captures_len() > 1, "put the part that names the input in parentheses");
    Ok(pattern)
}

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

/// The error when so many processes began, and none left a record.
#[derive(Debug)]
pub struct AllLost(pub u64);

impl fmt::Display for AllLost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "every process was lost: {} began, and each was killed or aborted before its record", self.0)
    }
}

/// Merges every report in `paths`, and warns of what may make the total misleading.
pub fn load(paths: &[PathBuf], options: &Options) -> Result<Dataset> {
    let batch = batch::read(paths, options)?;
    for (warning, (count, first)) in &batch.warnings {
        console::warn(format_args!("{first}{}: {warning}", and_more(count - 1)));
    }
    let (mut dataset, doubts) = batch.total.finish(&options.max);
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
    if !doubts.summed_maxima.is_empty() {
        console::warn(format_args!(
            "summed what is named like a maximum, as LLVM's formats carry no kind: {}; to keep the largest value \
             instead, pass --max REGEX",
            list(&doubts.summed_maxima)
        ));
    }
    if !doubts.saturated.is_empty() {
        console::warn(format_args!(
            "overflow in the merge: these totals stop at the limit of their kind, and are not exact: {}",
            list(&doubts.saturated)
        ));
    }
    Ok(dataset)
}

fn no_data(paths: &[PathBuf], files: u64, is_disabled: bool) -> String {
    let turn_on = "use `cargo stats run`, or an LLVM built with assertions or LLVM_FORCE_ENABLE_STATS";
    let cause = match (files, is_disabled) {
        (0, _) => "found no report in any *.json, *.stats, *.txt, *.log or *.stderr file".into(),
        (_, false) => format!("every report is empty, as from a build without statistics; {turn_on}"),
        _ => format!("statistics are disabled in the build that wrote this; {turn_on}"),
    };
    let first = paths.first().map(|path| files::name(path)).unwrap_or_default();
    format!("{first}{}: no data: {cause}", and_more(paths.len().saturating_sub(1) as u64))
}

fn list(keys: &BTreeSet<String>) -> String {
    let shown: Vec<_> = keys.iter().take(10).map(|key| format!("`{}`", printable(key))).collect();
    shown.join(", ") + &and_more((keys.len() - shown.len()) as u64)
}

fn and_more(count: u64) -> String {
    if count == 0 { String::new() } else { format!(" and {count} more") }
}
