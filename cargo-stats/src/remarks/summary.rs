//! Remarks counted by what they say. Memory grows with the number of different messages and functions, not of remarks.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::dataset::remark::{Accumulator, ParsedKind, ParsedLocation, ParsedRemark};
use crate::dataset::symbol::readable;
use crate::input::remarks::AcrossFiles;

#[derive(Default)]
pub struct Summary {
    reasons: HashMap<Reason, RemarkCount>,
    /// By name as it was written, and then by kind.
    functions: HashMap<String, [u64; ParsedKind::ALL.len()]>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reason {
    pub kind: ParsedKind,
    pub pass: String,
    pub name: String,
    pub template: String,
}

pub struct RemarkCount {
    pub remarks: u64,
    /// The sum, if any has one.
    pub hotness: Option<u128>,
    pub example: SummaryExample,
}

/// One remark to show for a reason. The one that sorts first is kept: the hottest, then the first in the source. That
/// does not depend on the order of reading.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct SummaryExample {
    hotness: Reverse<Option<u64>>,
    is_nowhere: bool,
    pub location: Option<ParsedLocation>,
    pub function: String,
}

impl Summary {
    /// The commonest first.
    pub fn ranked(&self) -> Vec<(&Reason, &RemarkCount)> {
        let mut ranked: Vec<_> = self.reasons.iter().collect();
        ranked.sort_unstable_by_key(|(reason, count)| (Reverse((count.remarks, count.hotness)), *reason));
        ranked
    }

    /// By demangled name, with counts by kind.
    pub fn functions(&self) -> BTreeMap<String, [u64; ParsedKind::ALL.len()]> {
        let mut functions = BTreeMap::new();
        for (name, counts) in &self.functions {
            add(functions.entry(readable(name)).or_default(), *counts);
        }
        functions
    }

    fn insert(&mut self, reason: Reason, count: RemarkCount) {
        match self.reasons.entry(reason) {
            Entry::Vacant(entry) => drop(entry.insert(count)),
            Entry::Occupied(entry) => {
                let total = entry.into_mut();
                total.remarks += count.remarks;
                total.hotness = [total.hotness, count.hotness].into_iter().flatten().reduce(|a, b| a + b);
                if count.example < total.example {
                    total.example = count.example;
                }
            }
        }
    }
}

impl AcrossFiles for Summary {}

impl Accumulator for Summary {
    fn add(&mut self, remark: ParsedRemark<'_>) {
        match self.functions.get_mut(&*remark.function) {
            Some(counts) => counts[remark.kind as usize] += 1,
            None => self.functions.entry(remark.function.to_string()).or_default()[remark.kind as usize] = 1,
        }
        let template = remark.template();
        let ParsedRemark { kind, pass, name, function, location, hotness, .. } = remark;
        let [pass, name, function] = [pass, name, function].map(String::from);
        let example = SummaryExample { hotness: Reverse(hotness), is_nowhere: location.is_none(), location, function };
        let count = RemarkCount { remarks: 1, hotness: hotness.map(u128::from), example };
        self.insert(Reason { kind, pass, name, template }, count);
    }

    fn merge(mut self, other: Self) -> Self {
        for (name, counts) in other.functions {
            add(self.functions.entry(name).or_default(), counts);
        }
        for (reason, count) in other.reasons {
            self.insert(reason, count);
        }
        self
    }
}

fn add<const N: usize>(sums: &mut [u64; N], counts: [u64; N]) {
    for (sum, count) in sums.iter_mut().zip(counts) {
        *sum += count;
    }
}
