//! What has been read so far. Totals merge to the same result in any order.

use std::collections::BTreeSet;

use regex::Regex;
use stats_runtime::__tooling as tooling;
use stats_runtime::Snapshot;

use super::flat::Member;
use super::tally::{SEPARATOR, Tally};
use super::{Keys, Loaded};

#[derive(Default)]
pub struct Total {
    records: Snapshot,
    json: Tally,
    text: Tally,
    llvm_reports: u64,
    overflowed: BTreeSet<String>,
}

/// The keys whose totals may mislead.
#[derive(Debug, Default, PartialEq)]
pub struct Doubts {
    pub overflowed: BTreeSet<String>,
    pub summed_maxima: BTreeSet<String>,
}

impl Total {
    pub fn add_record(&mut self, record: &Snapshot) {
        self.overflowed.extend(tooling::merge(&mut self.records, record));
    }

    pub fn add_json(&mut self, members: &[Member<'_>]) {
        self.llvm_reports += 1;
        for (key, value) in members {
            self.json.add(key, *value);
        }
    }

    pub fn start_table(&mut self) {
        self.llvm_reports += 1;
    }

    pub fn add_row(&mut self, group: &str, description: &str, billionths: i128) {
        self.text.add(&format!("{group}{SEPARATOR}{description}"), billionths);
    }

    pub fn merge(&mut self, other: Self) {
        self.add_record(&other.records);
        self.json.merge(other.json);
        self.text.merge(other.text);
        self.llvm_reports += other.llvm_reports;
        self.overflowed.extend(other.overflowed);
    }

    /// `None` if there is no data. Only a complete record can tell a program without statistics from a build without.
    pub fn finish(self, maxima: &[Regex]) -> Option<(Loaded, Doubts)> {
        let Self { records: mut snapshot, json, text, llvm_reports, overflowed } = self;
        let has_names = snapshot.iter().len() > 0 || !json.is_empty();
        let keys = match (has_names, !text.is_empty()) {
            (true, true) => Keys::Both,
            (true, false) => Keys::ByName,
            (false, true) => Keys::ByDescription,
            (false, false) if tooling::processes(&snapshot) > 0 && tooling::is_complete(&snapshot) => Keys::ByName,
            (false, false) => return None,
        };

        let mut doubts = Doubts { overflowed, ..Doubts::default() };
        if llvm_reports > 0 {
            // Merged apart, since a description may be spelled like a name, and their sum may overflow.
            for (tally, separator, processes) in [(json, '.', llvm_reports), (text, SEPARATOR, 0)] {
                let theirs = tooling::snapshot(tally.statistics(separator, maxima, &mut doubts), processes, false);
                doubts.overflowed.extend(tooling::merge(&mut snapshot, &theirs));
            }
        }
        Some((Loaded { snapshot, keys }, doubts))
    }
}
