//! What reading a dataset has shown about its sources, beyond the numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{ReportCounts, Unread};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notes {
    /// For each input that two sources held, a sentence that names them. Only the first is counted.
    pub repeated_inputs: BTreeMap<String, String>,
    /// By key, why its sum is only a guess, and the flag that settles it.
    pub guessed_sums: BTreeMap<String, String>,
    /// The keys that are `null` in some file of plain numbers.
    pub nulls: BTreeSet<String>,
    /// What may be missing from the reports that were not read to their end.
    pub unread: Option<Unread>,
    /// A table has no final line break, so its last number may be cut short. This names the file, and the fix.
    pub open_end: Option<String>,
    /// A later run could not be saved over one of its files. This names the file, and the fix.
    pub superseded: Option<String>,
    /// Its folder shows that a shard could not be saved. This names the file, and the fix.
    pub unsaved_shard: Option<String>,
    /// It is a saved run that the user gave as the new side. Nothing shows whether a test that it lacks still exists.
    pub may_lack_tests: bool,
    /// Some records of single processes were found in files, so they may come from more than one run.
    pub has_loose_processes: bool,
    /// The gate has added up the rows of some file's table, to compare them with a table of one row.
    pub has_summed_rows: bool,
    pub reports: ReportCounts,
    /// How many of the saved runs that were read had work outside any input. `None` if none was read.
    pub whole_runs: Option<u64>,
    /// It is a baseline of version 1, which says neither how many processes an input had nor what it did not declare.
    pub is_early_baseline: bool,
    /// The keys of the numbers that a baseline knows to be zero, and whose source leaves out zeros.
    pub at_zero: BTreeSet<String>,
    /// Those of its inputs that may exist still, although they were not run. None of them has been renamed.
    pub unrun_inputs: BTreeSet<String>,
    pub provenance: Provenance,
    /// The folders that the names of its inputs start from, as paths that can be opened from the working directory.
    pub roots: BTreeSet<PathBuf>,
    /// What its counts of instructions depend on. Each is `NAME: VALUE`.
    pub conditions: BTreeSet<String>,
}

/// Where a baseline's inputs came from. A later save needs this to tell that an input no longer exists.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Provenance {
    /// The folders that the names of its files start from, as the baseline lists them: relative to its own folder.
    pub folders: BTreeSet<String>,
    /// How its tests were built.
    pub build: Option<String>,
}

impl Notes {
    pub fn merge(&mut self, other: Self) {
        self.repeated_inputs.extend(other.repeated_inputs);
        self.guessed_sums.extend(other.guessed_sums);
        self.nulls.extend(other.nulls);
        self.unread = Unread::either(self.unread.take(), other.unread);
        self.open_end = self.open_end.take().max(other.open_end);
        self.superseded = self.superseded.take().max(other.superseded);
        self.unsaved_shard = self.unsaved_shard.take().max(other.unsaved_shard);
        self.has_loose_processes |= other.has_loose_processes;
        self.whole_runs = self.whole_runs.into_iter().chain(other.whole_runs).reduce(u64::saturating_add);
        self.reports.add(other.reports);
        self.is_early_baseline |= other.is_early_baseline;
        self.at_zero.extend(other.at_zero);
        self.conditions.extend(other.conditions);
        self.roots.extend(other.roots);
        self.provenance.folders.extend(other.provenance.folders);
        self.provenance.build = self.provenance.build.take().max(other.provenance.build);
    }

    /// Whether the dataset was read from a saved record or baseline, and not just collected.
    pub fn was_saved(&self) -> bool {
        self.whole_runs.is_some()
    }

    /// Why some work would be counted twice, if it would.
    pub fn repetition(&self) -> Option<String> {
        first_of(&self.repeated_inputs, "inputs")
    }

    /// Why some numbers may be missing, cut short or out of date, if they may.
    pub fn reservation(&self) -> Option<String> {
        self.unread.as_ref().map(|unread| unread.why.clone()).or(self.open_end.clone()).or(self.outdated())
    }

    /// Why it may lack the numbers of the latest run, if it may.
    pub fn outdated(&self) -> Option<String> {
        self.superseded.clone().or(self.unsaved_shard.clone())
    }

    /// Why the instructions of two runs cannot be compared, if they cannot.
    pub fn other_conditions(&self, other: &Self) -> Option<String> {
        let all: Vec<_> = self.conditions.union(&other.conditions).filter_map(|it| it.split_once(": ")).collect();
        let [(name, first), (_, second)] = all.windows(2).find(|pair| pair[0].0 == pair[1].0)? else { return None };
        Some(format!(
            "the instructions were counted under different conditions, so they cannot be compared: the {name} is `{first}` for some and `{second}` for others. Measure both sides alike; --against REV does so if both use the same toolchain"
        ))
    }

    /// Why some sum is only a guess, if one is.
    pub fn guess(&self) -> Option<String> {
        first_of(&self.guessed_sums, "numbers")
    }
}

fn first_of(sentences: &BTreeMap<String, String>, what: &str) -> Option<String> {
    let first = sentences.values().next()?;
    Some(match sentences.len() {
        1 => first.clone(),
        all => format!("{first} (the first of {all} such {what})"),
    })
}
