//! A value for each slot, which one thread adds to and any may read.
//!
//! A sum is stored as the room that is left: it starts at `ROOM` and counts down, so an untouched slot and one that
//! would overflow both fail the same subtraction. The hot path may leave such a slot negative, which also means no
//! room. An extreme is stored as its rank plus one.

use super::super::host::Ordering::{Acquire, Relaxed};
use super::super::host::{AtomicU64, set_bits};
use super::sums::{Entry, Rule};

const ROOM: u64 = i64::MAX as u64;
const BITS: usize = u64::BITS as usize;

/// Beside the values are bitmaps, so that reading takes time in proportion to what was touched.
pub struct Table {
    /// One bit for each pair of `marks` that is not zero.
    summary: &'static [AtomicU64],
    /// A pair of words for each 64 slots: which are touched, and which of those are extremes.
    marks: &'static [AtomicU64],
    values: &'static [AtomicU64],
}

/// One slot of a table.
pub struct Slot<'a> {
    table: &'a Table,
    number: usize,
}

impl Table {
    /// How many words a table of `length` slots takes.
    pub const fn words(length: usize) -> usize {
        length.div_ceil(BITS * BITS) + 2 * length.div_ceil(BITS) + length
    }

    /// The words must be zero.
    pub fn new(words: &'static [AtomicU64], length: usize) -> Self {
        let (summary, rest) = words.split_at(length.div_ceil(BITS * BITS));
        let (marks, values) = rest.split_at(2 * length.div_ceil(BITS));
        Self { summary, marks, values }
    }

    #[inline]
    pub fn window(&self) -> *const AtomicU64 {
        self.values.as_ptr()
    }

    /// `None` if the table is too short.
    #[inline]
    pub fn slot(&self, number: usize) -> Option<Slot<'_>> {
        (number < self.values.len()).then_some(Slot { table: self, number })
    }

    /// Visits the touched slots, in order.
    #[inline]
    pub fn each(&self, mut visit: impl FnMut(Slot<'_>)) {
        for (index, summary) in self.summary.iter().enumerate() {
            for pair in ones(summary, index) {
                ones(&self.marks[2 * pair], pair).for_each(|number| visit(Slot { table: self, number }));
            }
        }
    }

    /// For the owning thread, while it counts elsewhere and no one reads: visits each value, and forgets it.
    #[inline]
    pub fn drain(&self, mut visit: impl FnMut(Entry)) {
        for (index, summary) in self.summary.iter().enumerate() {
            for pair in ones(summary, index) {
                for number in ones(&self.marks[2 * pair], pair) {
                    visit(Slot { table: self, number }.read());
                    self.values[number].store(0, Relaxed);
                }
                self.marks[2 * pair].store(0, Relaxed);
            }
            summary.store(0, Relaxed);
        }
    }
}

impl<'a> Slot<'a> {
    /// For the owning thread. False, with nothing changed, if the sum would pass 63 bits.
    #[inline]
    pub fn add(&self, amount: u64) -> bool {
        let room = if self.is_touched() { room(self.cell().load(Relaxed)) } else { ROOM };
        let Some(left) = room.checked_sub(amount) else { return false };
        self.cell().store(left, Relaxed);
        self.mark();
        true
    }

    /// For the owning thread. False, with nothing changed, for the one rank that does not fit.
    pub fn raise(&self, rank: u64) -> bool {
        let Some(stored) = rank.checked_add(1) else { return false };
        if stored > self.cell().load(Relaxed) {
            self.cell().store(stored, Relaxed);
        }
        set(self.extremes(), self.number);
        self.mark();
        true
    }

    /// For the owning thread, while no one reads: starts a sum again and returns what it was.
    pub fn restart(&self) -> u64 {
        if self.is_touched() { ROOM - room(self.cell().swap(ROOM, Relaxed)) } else { 0 }
    }

    #[inline]
    pub fn read(&self) -> Entry {
        let stored = self.cell().load(Relaxed);
        match self.rule() {
            Rule::Sum => Entry::sum(self.number, (ROOM - room(stored)).into()),
            Rule::Extreme => Entry::extreme(self.number, stored.into()),
        }
    }

    /// Empties an extreme, from any thread. A sum cannot be emptied so: its owner may be about to store the old
    /// value plus one. What an owner stores in an extreme is a new update, and does not depend on the old value.
    pub fn steal_extreme(&self) -> Option<Entry> {
        (self.rule() == Rule::Extreme).then(|| Entry::extreme(self.number, self.cell().swap(0, Relaxed).into()))
    }

    /// For the owning thread. False, with nothing changed, if it does not fit.
    #[inline]
    pub fn absorb(&self, entry: Entry) -> bool {
        match entry.rule {
            _ if entry.value == 0 => true,
            Rule::Sum => u64::try_from(entry.value).is_ok_and(|amount| self.add(amount)),
            Rule::Extreme => u64::try_from(entry.value - 1).is_ok_and(|rank| self.raise(rank)),
        }
    }

    #[inline]
    pub fn is_touched(&self) -> bool {
        self.touched().load(Acquire) & bit(self.number) != 0
    }

    #[inline]
    fn cell(&self) -> &'a AtomicU64 {
        &self.table.values[self.number]
    }

    #[inline]
    fn rule(&self) -> Rule {
        if self.extremes().load(Relaxed) & bit(self.number) == 0 { Rule::Sum } else { Rule::Extreme }
    }

    /// Comes after the slot's first store, so that a reader who sees the mark sees the value.
    #[inline]
    fn mark(&self) {
        let pair = self.number / BITS;
        set(self.touched(), self.number);
        set(&self.table.summary[pair / BITS], pair);
    }

    #[inline]
    fn touched(&self) -> &AtomicU64 {
        &self.table.marks[self.number / BITS * 2]
    }

    #[inline]
    fn extremes(&self) -> &AtomicU64 {
        &self.table.marks[self.number / BITS * 2 + 1]
    }
}

#[inline]
fn room(stored: u64) -> u64 {
    if stored > ROOM { 0 } else { stored }
}

#[inline]
fn bit(index: usize) -> u64 {
    1 << (index % BITS)
}

#[inline]
fn set(bits: &AtomicU64, index: usize) {
    if bits.load(Relaxed) & bit(index) == 0 {
        set_bits(bits, bit(index));
    }
}

/// The indices of the set bits, where `bits` is word number `word` of its bitmap.
#[inline]
fn ones(bits: &AtomicU64, word: usize) -> impl Iterator<Item = usize> + use<> {
    let mut rest = bits.load(Acquire);
    core::iter::from_fn(move || {
        let lowest = (rest != 0).then(|| rest.trailing_zeros() as usize)?;
        rest &= rest - 1;
        Some(word * BITS + lowest)
    })
}
