//! Values by slot, outside any table.

use core::ops::Deref;

use super::super::host::{SystemVec, note_dropped_count, system_vec};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(usize)] // An entry with no padding is copied faster.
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
    #[inline]
    pub fn sum(slot: usize, value: i128) -> Self {
        Self { slot, rule: Rule::Sum, value }
    }

    #[inline]
    pub fn extreme(slot: usize, value: i128) -> Self {
        Self { slot, rule: Rule::Extreme, value }
    }
}

/// Entries in order of slot.
pub struct Sums(SystemVec<Entry>);

impl Sums {
    pub const fn new() -> Self {
        Self(system_vec())
    }

    /// Folds in entries that are in order of slot.
    pub fn absorb(&mut self, entries: &[Entry]) {
        let (known, mut cursor, mut new) = (self.0.len(), 0, 0);
        for entry in entries.iter().filter(|entry| entry.value != 0) {
            if cursor < known && self.0[cursor].slot < entry.slot {
                cursor += self.0[cursor..].partition_point(|ours| ours.slot < entry.slot);
            }
            match self.0.get_mut(cursor).filter(|ours| ours.slot == entry.slot) {
                Some(ours) => {
                    ours.value = match entry.rule {
                        Rule::Sum => ours.value.saturating_add(entry.value),
                        Rule::Extreme => ours.value.max(entry.value),
                    };
                    cursor += 1;
                }
                None => new += 1,
            }
        }
        if new == 0 || !self.reserve(new) {
            return;
        }
        // Merges from the back, so that each entry moves once.
        self.0.resize(known + new, entries[0]);
        let (mut unmoved, mut end) = (known, known + new);
        for entry in entries.iter().rev().filter(|entry| entry.value != 0) {
            while unmoved > 0 && self.0[unmoved - 1].slot > entry.slot {
                (unmoved, end) = (unmoved - 1, end - 1);
                self.0[end] = self.0[unmoved];
            }
            if unmoved == 0 || self.0[unmoved - 1].slot != entry.slot {
                end -= 1;
                self.0[end] = *entry;
            }
        }
    }

    /// Adds an entry whose slot is above all the others.
    #[inline]
    pub fn push(&mut self, entry: Entry) {
        if entry.value != 0 && (self.0.len() < self.0.capacity() || self.reserve(self.0.len().max(8))) {
            self.0.push(entry);
        }
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Running out of memory must not end the program.
    fn reserve(&mut self, more: usize) -> bool {
        self.0.try_reserve(more).inspect_err(|_| note_dropped_count()).is_ok()
    }
}

impl Deref for Sums {
    type Target = [Entry];

    #[inline]
    fn deref(&self) -> &[Entry] {
        &self.0
    }
}
