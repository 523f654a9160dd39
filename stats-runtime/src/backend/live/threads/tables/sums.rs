//! Values by slot, outside any table.

use super::super::host::{SystemVec, system_vec};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    Sum,
    Extreme,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub slot: usize,
    pub rule: Rule,
    /// A sum, which is negative where it cancels what a table counted before a reset; or a rank plus one.
    pub value: i128,
}

impl Entry {
    pub fn sum(slot: usize, value: i128) -> Self {
        Self { slot, rule: Rule::Sum, value }
    }

    pub fn extreme(slot: usize, value: i128) -> Self {
        Self { slot, rule: Rule::Extreme, value }
    }
}

/// Entries in order of slot.
#[derive(Clone)]
pub struct Sums(SystemVec<Entry>);

impl Sums {
    pub const fn new() -> Self {
        Self(system_vec())
    }

    /// Folds in entries that are in order of slot.
    pub fn absorb(&mut self, entries: impl IntoIterator<Item = Entry>) {
        let known = self.0.len();
        let mut cursor = 0;
        for entry in entries.into_iter().filter(|entry| entry.value != 0) {
            if cursor < known && self.0[cursor].slot < entry.slot {
                cursor += self.0[cursor..known].partition_point(|ours| ours.slot < entry.slot);
            }
            match self.0[..known].get_mut(cursor).filter(|ours| ours.slot == entry.slot) {
                Some(ours) => {
                    ours.value = match entry.rule {
                        Rule::Sum => ours.value.saturating_add(entry.value),
                        Rule::Extreme => ours.value.max(entry.value),
                    };
                    cursor += 1;
                }
                None => self.0.push(entry),
            }
        }
        if known > 0 && self.0.get(known).is_some_and(|added| added.slot < self.0[known - 1].slot) {
            self.0.sort_unstable_by_key(|entry| entry.slot);
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Entry> {
        self.0.iter().copied()
    }

    pub fn starting_at(&self, first: usize) -> impl Iterator<Item = Entry> {
        self.0[self.0.partition_point(|entry| entry.slot < first)..].iter().copied()
    }
}

impl AsRef<[Entry]> for Sums {
    fn as_ref(&self) -> &[Entry] {
        &self.0
    }
}
