//! Values by slot, outside any table.

use core::mem;
use core::ops::{Deref, Range};

use super::super::host::{HeapVec, heap_vec, note_dropped_count};

/// The slots of annexes. Ordinary slots are below them.
pub const ANNEX_SLOTS: Range<usize> = 1 << 30..1 << 31;
/// A flag in the slot number of a value in a backlog. It makes such values sort after all others.
const IN_BACKLOG: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)] // A `SlotValue` with no padding is copied faster.
pub enum SlotKind {
    Sum,
    Extreme,
}

/// The value of one slot. Aggregates may keep millions of these, and packing saves a quarter of their memory.
#[derive(Clone, Copy)]
#[repr(C, packed(8))]
pub struct SlotValue {
    /// For an extreme, its rank plus one. For a sum, the sum, which is negative if it cancels what a table held at a
    /// reset.
    pub value: i128,
    slot: u32,
    pub kind: SlotKind,
}

impl SlotValue {
    #[inline]
    pub fn new(slot: usize, kind: SlotKind, value: i128) -> Self {
        Self { value, slot: slot as u32, kind }
    }

    #[inline]
    pub fn slot(&self) -> usize {
        self.slot as usize
    }

    /// The same value, marked as part of a backlog so that it may be pushed in any order. See [`Sums`].
    #[inline]
    pub fn for_backlog(self) -> Self {
        Self { slot: self.slot | IN_BACKLOG, ..self }
    }

    #[inline]
    fn is_in_backlog(&self) -> bool {
        self.slot >= IN_BACKLOG
    }
}

/// A position in a [`Sums`], for adding values to it in order of slot.
#[derive(Default)]
pub struct Cursor<'a>(&'a mut [SlotValue]);

impl Cursor<'_> {
    /// Adds a value to the one with the same slot. Calls must come in order of slot. Returns false, with nothing
    /// changed, if the sums do not have that slot.
    #[inline(always)]
    pub fn try_fold(&mut self, item: SlotValue) -> bool {
        let mut rest = mem::take(&mut self.0);
        if rest.first().is_some_and(|next| next.slot != item.slot) {
            let skipped = count_below(rest, item.slot);
            rest = &mut rest[skipped..];
        }
        let Some(ours) = rest.first_mut().filter(|next| next.slot == item.slot) else {
            self.0 = rest;
            return false;
        };
        ours.value = match item.kind {
            SlotKind::Sum => ours.value.wrapping_add(item.value),
            SlotKind::Extreme => ours.value.max(item.value),
        };
        self.0 = &mut rest[1..];
        true
    }
}

#[cold]
fn count_below(items: &[SlotValue], slot: u32) -> usize {
    // Slots are distinct and sorted, so the answer is at most `slot - items[0].slot`.
    let near = &items[..items.len().min(slot.saturating_sub(items[0].slot) as usize)];
    if near.last().is_none_or(|last| last.slot < slot) { near.len() } else { near.partition_point(|it| it.slot < slot) }
}

/// Values in order of slot, followed by a *backlog* in any order. Call `settle` before looking at their slots.
///
/// With an annex there may be a hundred thousand values, and inserting a few at a time would take quadratic time. So
/// new values wait in the backlog until it is as long as the sorted part. Without an annex there is no backlog.
pub struct Sums(HeapVec<SlotValue>);

impl Sums {
    pub const fn new() -> Self {
        Self(heap_vec())
    }

    /// Adds values, which must be in order of slot, apart from a backlog at their end.
    pub fn absorb(&mut self, items: &[SlotValue]) {
        let has_annex = |items: &[SlotValue]| items.last().is_some_and(|last| last.slot() >= ANNEX_SLOTS.start);
        if !self.0.is_empty() && (has_annex(self) || has_annex(items)) {
            self.absorb_with_backlog(items);
        } else {
            self.merge(items);
        }
    }

    #[cold]
    fn absorb_with_backlog(&mut self, items: &[SlotValue]) {
        let ordered = self.ordered_length();
        for item in items {
            let slot = item.slot & !IN_BACKLOG;
            let below = self.0[..ordered].partition_point(|ours| ours.slot < slot);
            if !Cursor(&mut self.0[below..ordered]).try_fold(SlotValue { slot, ..*item }) {
                self.push(item.for_backlog());
            }
        }
        if self.0.len() > 2 * ordered {
            self.merge_backlog();
        }
    }

    /// Merges the backlog, which leaves one value for each slot, in order.
    #[inline]
    pub fn settle(&mut self) {
        if self.0.last().is_some_and(SlotValue::is_in_backlog) {
            self.merge_backlog();
        }
    }

    #[cold]
    fn merge_backlog(&mut self) {
        let ordered = self.ordered_length();
        for item in &mut self.0[ordered..] {
            item.slot &= !IN_BACKLOG;
        }
        let backlog = Self::sorted(&self.0[ordered..]);
        self.0.truncate(ordered);
        self.merge(&backlog);
    }

    fn ordered_length(&self) -> usize {
        self.0.partition_point(|item| !item.is_in_backlog())
    }

    /// A merge sort, which also combines the values of each slot. The standard library's sort would use the global
    /// allocator, or add kilobytes to every program.
    fn sorted(items: &[SlotValue]) -> Self {
        let mut sorted = Self::new();
        if items.is_sorted_by(|a, b| a.slot < b.slot) {
            sorted.merge(items);
        } else {
            let (front, back) = items.split_at(items.len() / 2);
            sorted = Self::sorted(front);
            sorted.merge(&Self::sorted(back));
        }
        sorted
    }

    /// Unless these sums are empty, neither side may have a backlog.
    #[inline(never)]
    fn merge(&mut self, items: &[SlotValue]) {
        if self.0.is_empty() {
            if self.reserve(items.len()) {
                self.0.extend_from_slice(items);
            }
            return;
        }
        let mut cursor = self.cursor();
        let new = items.iter().filter(|item| !cursor.try_fold(**item)).count();
        if new > 0 && self.reserve(new) {
            self.insert(items, new);
        }
    }

    #[inline]
    pub fn cursor(&mut self) -> Cursor<'_> {
        Cursor(&mut self.0)
    }

    /// Inserts those of `items` whose slots are missing, of which there are `new`. It merges from the back, so that
    /// each value moves once.
    fn insert(&mut self, items: &[SlotValue], new: usize) {
        let mut unmoved = self.0.len();
        let mut end = self.0.len() + new;
        self.0.resize(end, items[0]);
        for item in items.iter().rev() {
            while unmoved > 0 && self.0[unmoved - 1].slot > item.slot {
                (unmoved, end) = (unmoved - 1, end - 1);
                self.0[end] = self.0[unmoved];
            }
            if unmoved == 0 || self.0[unmoved - 1].slot != item.slot {
                end -= 1;
                self.0[end] = *item;
            }
        }
    }

    /// Appends a value, unless it is zero. Its slot must be above all the others, or it must be marked for the backlog.
    #[inline]
    pub fn push(&mut self, item: SlotValue) {
        if item.value != 0 && (self.0.len() < self.0.capacity() || self.reserve(self.0.len().max(8))) {
            self.0.push(item);
        }
    }

    /// The sums that would cancel these.
    pub fn negated(&self) -> Self {
        let mut negated = Self::new();
        for item in self.iter() {
            negated.push(SlotValue { value: -item.value, ..*item });
        }
        negated
    }

    /// Returns false, and notes a dropped count, if there is no memory. That must not end the program.
    fn reserve(&mut self, more: usize) -> bool {
        self.0.try_reserve(more).inspect_err(|_| note_dropped_count()).is_ok()
    }
}

impl Deref for Sums {
    type Target = [SlotValue];

    #[inline]
    fn deref(&self) -> &[SlotValue] {
        &self.0
    }
}
