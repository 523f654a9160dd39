//! Remarks counted by what they say. Memory grows with the number of different messages, not of remarks.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::dataset::remark::{Kind, Location, Remark, Tally};

#[derive(Default)]
pub struct Summary(HashMap<Reason, Count>);

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reason {
    pub kind: Kind,
    pub pass: String,
    pub name: String,
    pub template: String,
}

pub struct Count {
    pub remarks: u64,
    /// The sum, if any has one.
    pub hotness: Option<u128>,
    pub example: Example,
}

/// The least is the one to show: the hottest, then the first in the source, whatever the order of reading.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Example {
    hotness: Reverse<Option<u64>>,
    is_nowhere: bool,
    pub location: Option<Location>,
    pub function: String,
}

impl Summary {
    /// The commonest first.
    pub fn ranked(&self) -> Vec<(&Reason, &Count)> {
        let mut ranked: Vec<_> = self.0.iter().collect();
        ranked.sort_unstable_by_key(|(reason, count)| (Reverse((count.remarks, count.hotness)), *reason));
        ranked
    }

    fn insert(&mut self, reason: Reason, count: Count) {
        match self.0.entry(reason) {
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

impl Tally for Summary {
    fn add(&mut self, remark: Remark<'_>) {
        let template = remark.template();
        let Remark { kind, pass, name, function, location, hotness, .. } = remark;
        let [pass, name, function] = [pass, name, function].map(String::from);
        let example = Example { hotness: Reverse(hotness), is_nowhere: location.is_none(), location, function };
        let count = Count { remarks: 1, hotness: hotness.map(u128::from), example };
        self.insert(Reason { kind, pass, name, template }, count);
    }

    fn merge(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|(reason, count)| self.insert(reason, count));
        self
    }
}
