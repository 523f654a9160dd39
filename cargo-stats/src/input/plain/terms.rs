//! Counts how many files gave each plain number. If one file lacks it, the sum is smaller, and that must not look like
//! a gain.

use std::collections::BTreeMap;

use crate::dataset::{Dataset, printable};

/// By key.
#[derive(Default)]
pub struct TermCounts(BTreeMap<String, Files>);

#[derive(Default)]
struct Files {
    with_key: u64,
    /// Those in which it is not `null`.
    with_number: u64,
}

impl TermCounts {
    pub fn add(&mut self, key: String, has_data: bool) {
        self.add_files(key, Files { with_key: 1, with_number: has_data.into() });
    }

    pub fn merge(&mut self, other: Self) {
        for (key, files) in other.0 {
            self.add_files(key, files);
        }
    }

    fn add_files(&mut self, key: String, more: Files) {
        let files = self.0.entry(key).or_default();
        files.with_key += more.with_key;
        files.with_number += more.with_number;
    }

    /// Adds the processes that the files stand for, and marks as a guess each sum that some of them are missing from.
    pub fn apply(self, dataset: &mut Dataset) {
        // Files with different keys are parts of one report. Only those that share a key stand for several processes.
        let processes = self.0.values().map(|files| files.with_key).max().unwrap_or(0);
        dataset.coverage.processes += processes;
        for (key, Files { with_number: count, .. }) in self.0 {
            if (1..processes).contains(&count) {
                let why = format!(
                    "`{}` is in only {count} of {processes} files of plain numbers, so its sum may be incomplete; write it \
                     in each, as 0 if need be, or pass --by-file",
                    printable(&key)
                );
                dataset.notes.guessed_sums.entry(key).or_insert(why);
            }
        }
    }
}
