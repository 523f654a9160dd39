//! A value for each slot, which one thread adds to and any may read.
//!
//! A sum is stored as the room that is left: it starts at `ROOM` and counts down, so an untouched slot and one that
//! would overflow both fail the same subtraction. The hot path may leave such a slot negative, which also means no
//! room. An extreme is stored as its rank plus one.

use super::super::host::Ordering::{Acquire, Relaxed, Release};
use super::super::host::{AtomicU64, replace, set_bits};
use super::sums::{SlotKind, SlotValue, Sums};

const ROOM: u64 = i64::MAX as u64;
const BITS: usize = u64::BITS as usize;

/// Beside the values are bitmaps, so that reading takes time in proportion to what was touched.
pub struct Array {
    /// How many words of `summary` were ever used.
    used: &'static AtomicU64,
    /// One bit for each block that has a touched slot.
    summary: &'static [AtomicU64],
    /// Two words for each block of 64 slots: which are touched, and which are extremes.
    marks: &'static [AtomicU64],
    values: &'static [AtomicU64],
}

impl Array {
    /// How many words an array of `length` slots takes.
    pub const fn words(length: usize) -> usize {
        1 + length.div_ceil(BITS * BITS) + 2 * length.div_ceil(BITS) + length
    }

    /// The words must be zero.
    pub fn new(words: &'static [AtomicU64], length: usize) -> Self {
        let (summary, rest) = words[1..].split_at(length.div_ceil(BITS * BITS));
        let (marks, values) = rest.split_at(2 * length.div_ceil(BITS));
        Self { used: &words[0], summary, marks, values }
    }

    #[inline]
    pub fn window(&self) -> *const AtomicU64 {
        self.values.as_ptr()
    }

    /// For the owning thread. False, with nothing changed, if the array is too short or the sum would pass 63 bits.
    #[inline(always)]
    pub fn add(&self, slot: usize, amount: u64) -> bool {
        let Some(cell) = self.values.get(slot) else { return false };
        // It goes round again if a signal handler has counted meanwhile.
        loop {
            let (stored, touched) = (cell.load(Acquire), self.touched(slot / BITS).load(Relaxed));
            // A slot that has room may not be marked yet, if this is the handler.
            let room = if room(stored) == 0 && touched & bit(slot) == 0 { ROOM } else { room(stored) };
            match room.checked_sub(amount) {
                Some(left) if replace(cell, stored, left) => {
                    self.mark(slot / BITS, touched, bit(slot));
                    return true;
                }
                None if cell.load(Relaxed) == stored => return false,
                _ => {}
            }
        }
    }

    /// For the owning thread. False, with nothing changed, if the array is too short or the rank is the highest.
    pub fn raise(&self, slot: usize, rank: u64) -> bool {
        let (Some(cell), Some(stored)) = (self.values.get(slot), rank.checked_add(1)) else { return false };
        let mut known = cell.load(Relaxed);
        while stored > known && !replace(cell, known, stored) {
            known = cell.load(Relaxed);
        }
        set_bits(self.extremes(slot / BITS), bit(slot));
        self.mark(slot / BITS, self.touched(slot / BITS).load(Relaxed), bit(slot));
        true
    }

    /// For the owning thread, while no one reads: starts a sum again and returns what it was.
    pub fn restart(&self, slot: usize) -> u64 {
        self.read(slot).map_or(0, |_| ROOM - room(self.values[slot].swap(ROOM, Relaxed)))
    }

    /// `None` if it is untouched.
    pub fn read(&self, slot: usize) -> Option<SlotValue> {
        let (cell, block) = (self.values.get(slot)?, slot / BITS);
        (self.touched(block).load(Acquire) & bit(slot) != 0).then(|| {
            match self.extremes(block).load(Relaxed) & bit(slot) {
                0 => SlotValue::new(slot, SlotKind::Sum, (ROOM - room(cell.load(Relaxed))).into()),
                _ => SlotValue::new(slot, SlotKind::Extreme, cell.load(Relaxed).into()),
            }
        })
    }

    /// Empties the extremes, from any thread. A sum cannot be emptied so: its owner may be about to store the old
    /// value plus one. What an owner stores in an extreme is a new update, and does not depend on the old value.
    pub fn take_extremes(&self) -> Sums {
        let take = |slot| SlotValue::new(slot, SlotKind::Extreme, self.values[slot].swap(0, Relaxed).into());
        self.collect(|item| (item.kind == SlotKind::Extreme).then(|| take(item.slot())))
    }

    pub fn collect(&self, pick: impl Fn(SlotValue) -> Option<SlotValue>) -> Sums {
        let mut items = Sums::new();
        self.each(|item| {
            if let Some(picked) = pick(item) {
                items.push(picked);
            }
        });
        items
    }

    /// Visits the touched slots, in order.
    #[inline]
    pub fn each(&self, mut visit: impl FnMut(SlotValue)) {
        self.each_block(|block| {
            let touched = ones(self.touched(block).load(Acquire));
            touched.filter_map(|bit| self.read(block * BITS + bit)).for_each(&mut visit);
        });
    }

    /// For the owning thread, while it counts elsewhere and no one reads: visits each value in order, and forgets it.
    ///
    /// A sum that was used is left touched, since the next scope is likely to use it too.
    #[inline(always)]
    pub fn drain(&self, mut visit: impl FnMut(SlotValue)) {
        let values = self.values;
        self.each_block(|block| {
            let extremes = self.extremes(block).load(Relaxed);
            let touched = self.touched(block).load(Relaxed);
            let mut kept = touched & !extremes;
            for slot in ones(touched).map(|index| block * BITS + index) {
                let stored = values[slot].load(Relaxed);
                if extremes & bit(slot) == 0 && stored < ROOM {
                    values[slot].store(ROOM, Relaxed);
                    visit(SlotValue::new(slot, SlotKind::Sum, (ROOM - stored).into()));
                } else {
                    kept &= !bit(slot);
                    let unusual =
                        if stored == ROOM && extremes & bit(slot) == 0 { None } else { self.read_coldly(slot) };
                    values[slot].store(0, Relaxed);
                    unusual.into_iter().for_each(&mut visit);
                }
            }
            self.touched(block).store(kept, Relaxed);
            if kept == 0 {
                let summary = &self.summary[block / BITS];
                summary.store(summary.load(Relaxed) & !bit(block), Relaxed);
            }
        });
    }

    #[cold]
    fn read_coldly(&self, slot: usize) -> Option<SlotValue> {
        self.read(slot).filter(|item| item.value != 0)
    }

    /// For the owning thread, while it counts elsewhere: the quick way to add to a sum.
    /// False, with nothing changed, unless the slot is touched already and has room.
    #[inline(always)]
    pub fn try_add_to_touched(&self, slot: usize, amount: u64) -> bool {
        let Some(cell) = self.values.get(slot) else { return false };
        let room = cell.load(Relaxed);
        (room > amount).then(|| cell.store(room - amount, Relaxed)).is_some()
    }

    /// Leaves every slot untouched, under the same conditions as `drain`.
    pub fn clear(&self) {
        self.each_block(|block| {
            ones(self.touched(block).swap(0, Relaxed)).for_each(|at| self.values[block * BITS + at].store(0, Relaxed));
        });
        self.summary.iter().take(self.used.swap(0, Relaxed) as usize).for_each(|summary| summary.store(0, Relaxed));
    }

    #[inline]
    pub fn was_ever_used(&self) -> bool {
        self.used.load(Relaxed) != 0
    }

    /// Visits the blocks that have a touched slot, in order.
    #[inline(always)]
    fn each_block(&self, mut visit: impl FnMut(usize)) {
        for (index, summary) in self.summary.iter().take(self.used.load(Acquire) as usize).enumerate() {
            ones(summary.load(Acquire)).for_each(|bit| visit(index * BITS + bit));
        }
    }

    /// Comes after a slot's first store, so that a reader who sees the mark sees the value.
    #[inline(always)]
    fn mark(&self, block: usize, touched: u64, slot: u64) {
        if touched & slot == 0 {
            set_bits(self.touched(block), slot);
            if touched == 0 {
                self.mark_block(block);
            }
        }
    }

    #[inline(never)]
    fn mark_block(&self, block: usize) {
        set_bits(&self.summary[block / BITS], bit(block));
        if self.used.load(Relaxed) <= (block / BITS) as u64 {
            self.used.fetch_max((block / BITS + 1) as u64, Release);
        }
    }

    #[inline]
    fn touched(&self, block: usize) -> &AtomicU64 {
        &self.marks[2 * block]
    }

    #[inline]
    fn extremes(&self, block: usize) -> &AtomicU64 {
        &self.marks[2 * block + 1]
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

/// The indices of the set bits.
#[inline]
pub fn ones(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
