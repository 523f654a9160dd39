//! A value for every slot: an array for the ordinary ones, and wings for those of annexes.

use super::super::host::AtomicU64;
use super::annex::Wings;
use super::array::Array;
use super::sums::{SlotKind, SlotValue, Sums};

pub struct SlotTable {
    pub array: Array,
    pub wings: Wings,
}

impl SlotTable {
    /// `words` must be all zero, and as long as `Array::words(length)`.
    pub fn new(words: &'static [AtomicU64], length: usize) -> Self {
        Self { array: Array::new(words, length), wings: Wings::new() }
    }

    pub fn items(&self) -> Sums {
        self.with_wings(self.array.collect(Some))
    }

    /// As `items`, without the extremes.
    pub fn sums(&self) -> Sums {
        self.with_wings(self.array.collect(|item| (item.kind == SlotKind::Sum).then_some(item)))
    }

    #[inline]
    fn with_wings(&self, mut items: Sums) -> Sums {
        if !self.wings.is_empty() {
            self.wings.each(&mut |item| items.push(item.for_backlog()));
        }
        items
    }

    /// As `Array::restart`, for an ordinary slot or one of an annex.
    pub fn restart(&self, slot: usize) -> u64 {
        self.array.restart(slot) + self.wings.restart(slot)
    }

    /// Adds a value that is being drained from another table. Only the owning thread may call it, while readers are
    /// locked out. Returns false, with nothing changed, if the value does not fit.
    #[inline(always)]
    pub fn absorb(&self, item: SlotValue) -> bool {
        #[cold]
        fn absorb_any(table: &SlotTable, slot: usize, kind: SlotKind, value: u64) -> bool {
            match kind {
                SlotKind::Sum => table.array.add(slot, value) || table.wings.add(slot, value),
                SlotKind::Extreme => table.array.raise(slot, value - 1),
            }
        }
        let slot = item.slot();
        let value = item.value as u64;
        item.kind == SlotKind::Sum && self.array.try_add_to_touched(slot, value)
            || absorb_any(self, slot, item.kind, value)
    }

    /// Leaves every slot untouched, under the same conditions as `Array::drain`.
    pub fn clear(&self) {
        self.array.clear();
        if !self.wings.is_empty() {
            self.wings.clear();
        }
    }

    #[inline]
    pub fn was_ever_used(&self) -> bool {
        self.array.was_ever_used() || !self.wings.is_empty()
    }
}
