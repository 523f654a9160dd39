//! Values by slot, outside any table.

use core::mem;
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

/// The entries of some sums, from the slot that has been reached.
#[derive(Default)]
pub struct Cursor<'a>(&'a mut [Entry]);

impl Cursor<'_> {
    /// Entries must come in order of slot. False, with nothing changed, if the sums lack this one's.
    #[inline(always)]
    pub fn try_fold(&mut self, entry: Entry) -> bool {
        let mut rest = mem::take(&mut self.0);
        if rest.first().is_some_and(|next| next.slot != entry.slot) {
            let skipped = count_below(rest, entry.slot);
            rest = &mut rest[skipped..];
        }
        let Some(ours) = rest.first_mut().filter(|next| next.slot == entry.slot) else {
            self.0 = rest;
            return false;
        };
        ours.value = match entry.rule {
            Rule::Sum => ours.value.wrapping_add(entry.value),
            Rule::Extreme => ours.value.max(entry.value),
        };
        self.0 = &mut rest[1..];
        true
    }
}

#[cold]
fn count_below(entries: &[Entry], slot: u32) -> usize {
    // Slots differ by at least one, so it is no further off than that difference.
    let near = &entries[..entries.len().min(slot.saturating_sub(entries[0].slot) as usize)];
    if near.last().is_none_or(|last| last.slot < slot) { near.len() } else { near.partition_point(|it| it.slot < slot) }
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
        let mut cursor = self.cursor();
        let new = entries.iter().filter(|entry| !cursor.try_fold(**entry)).count();
        if new > 0 && self.reserve(new) {
            self.insert(entries, new);
        }
    }

    #[inline]
    pub fn cursor(&mut self) -> Cursor<'_> {
        Cursor(&mut self.0)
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
