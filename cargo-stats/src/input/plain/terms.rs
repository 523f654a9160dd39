//! How many files gave each plain number. A sum that lacks a term must not pass for a smaller one.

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

    /// Counts the processes behind the files, and marks the sums to which some of those gave nothing.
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
