//! Counts how many files gave each plain number. If one file lacks it, the sum is smaller, and that must not look like
//! a gain.

use std::collections::{BTreeMap, BTreeSet};

use crate::dataset::{Dataset, Origin, printable};

#[derive(Default)]
pub struct TermCounts {
    by_key: BTreeMap<String, u64>,
    /// The keys that are `null` in some file.
    nulls: BTreeSet<String>,
}

impl TermCounts {
    pub fn add(&mut self, key: String, has_data: bool) {
        if !has_data {
            self.nulls.insert(key.clone());
        }
        *self.by_key.entry(key).or_default() += 1;
    }

    pub fn merge(&mut self, other: Self) {
        self.nulls.extend(other.nulls);
        for (key, count) in other.by_key {
            *self.by_key.entry(key).or_default() += count;
        }
    }

    /// Adds the processes that the files stand for, and marks as a guess each sum that some of them are missing from.
    pub fn apply(self, dataset: &mut Dataset) {
        // Files with different keys are parts of one report. Only those that share a key stand for several processes.
        let processes = self.by_key.values().copied().max().unwrap_or(0);
        dataset.coverage.processes += processes;
        for (key, count) in self.by_key {
            if count < processes {
                let why = format!(
                    "`{}` is in only {count} of {processes} files of plain numbers, so its sum may lack a term; write it \
                     in each, as 0 if need be, or pass --by-file",
                    printable(&key)
                );
                dataset.notes.guessed_sums.entry(key).or_insert(why);
            }
        }
        if !self.nulls.is_empty() {
            dataset.retain(|it| it.origin != Origin::Plain || !self.nulls.contains(&it.key));
        }
    }
}
