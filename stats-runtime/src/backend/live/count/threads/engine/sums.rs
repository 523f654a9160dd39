//! Values by slot, outside any table.

use core::ops::Deref;

use super::super::host::{SystemVec, note_dropped_count, system_vec};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)] // An entry with no padding is copied faster.
pub enum Rule {
    Sum,
    Extreme,
}

/// Cases keep millions of these, and packing saves a quarter of their memory.
#[derive(Clone, Copy)]
#[repr(C, packed(8))]
pub struct Entry {
    /// A sum, which is negative where it cancels what a table counted before a reset; or a rank plus one.
    pub value: i128,
    slot: u32,
    pub rule: Rule,
}

impl Entry {
    #[inline]
    pub fn new(slot: usize, rule: Rule, value: i128) -> Self {
        Self { value, slot: slot as u32, rule }
    }

    #[inline]
    pub fn slot(&self) -> usize {
        self.slot as usize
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
        if self.0.is_empty() {
            if self.reserve(entries.len()) {
                self.0.extend_from_slice(entries);
            }
            return;
        }
        let (ours, mut at, mut new) = (&mut self.0[..], 0, 0);
        for entry in entries {
            if let Some(next) = ours.get(at).filter(|next| next.slot < entry.slot) {
                // Slots differ by at least one, so it is no further off than that difference.
                let near = &ours[at..ours.len().min(at + (entry.slot - next.slot) as usize)];
                let is_dense = near[near.len() - 1].slot < entry.slot;
                at += if is_dense { near.len() } else { near.partition_point(|it| it.slot < entry.slot) };
            }
            match ours.get_mut(at) {
                Some(same) if same.slot == entry.slot => {
                    same.value = match entry.rule {
                        Rule::Sum => same.value.wrapping_add(entry.value),
                        Rule::Extreme => same.value.max(entry.value),
                    };
                    at += 1;
                }
                _ => new += 1,
            }
        }
        if new > 0 && self.reserve(new) {
            self.insert(entries, new);
        }
    }

    /// Adds the `new` entries whose slots are missing. It merges from the back, so that each entry moves once.
    fn insert(&mut self, entries: &[Entry], new: usize) {
        let (mut unmoved, mut end) = (self.0.len(), self.0.len() + new);
        self.0.resize(end, entries[0]);
        for entry in entries.iter().rev() {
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

    /// What cancels these sums.
    pub fn negated(&self) -> Self {
        let mut negated = Self::new();
        self.iter().for_each(|entry| negated.push(Entry { value: -entry.value, ..*entry }));
        negated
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
