//! A value for each slot, which one thread adds to and any may read.
//!
//! A sum is stored as the room that is left: it starts at `ROOM` and counts down. An untouched slot holds zero, which
//! looks like a slot with no room, so one subtraction detects both. A failed `inc` may leave the slot negative, which
//! also means no room.
//!
//! An extreme is stored as its rank plus one, so that zero means untouched there too.

use super::super::host::Ordering::{Acquire, Relaxed, Release};
use super::super::host::{AtomicU64, replace, set_bits};
use super::sums::{SlotKind, SlotValue, Sums};

const ROOM: u64 = i64::MAX as u64;
const BITS: usize = u64::BITS as usize;

/// The values, with bitmaps of the touched slots. Reading takes time in proportion to the slots that were touched.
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

    /// `words` must be all zero, and as long as `Self::words(length)`.
    pub fn new(words: &'static [AtomicU64], length: usize) -> Self {
        let (summary, rest) = words[1..].split_at(length.div_ceil(BITS * BITS));
        let (marks, values) = rest.split_at(2 * length.div_ceil(BITS));
        Self { used: &words[0], summary, marks, values }
    }

    #[inline]
    pub fn window(&self) -> *const AtomicU64 {
        self.values.as_ptr()
    }

    /// Adds to a sum. Only the owning thread may call it. Returns false, with nothing changed, if the array is too
    /// short or the sum would pass 63 bits.
    #[inline(always)]
    pub fn add(&self, slot: usize, amount: u64) -> bool {
        let Some(cell) = self.values.get(slot) else { return false };
        // The loop repeats if a signal handler has updated the slot between the load and the `replace`.
        loop {
            let stored = cell.load(Acquire);
            let touched = self.touched(slot / BITS).load(Relaxed);
            // A slot is untouched only if it has no room and no mark. A signal handler can find one with room that is
            // not marked yet.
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

    /// Raises an extreme. Only the owning thread may call it. Returns false, with nothing changed, if the array is too
    /// short or the rank is `u64::MAX`.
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

    /// Sets a sum back to zero, and returns what it was. Only the owning thread may call it, while readers are locked
    /// out.
    pub fn restart(&self, slot: usize) -> u64 {
        self.read(slot).map_or(0, |_| ROOM - room(self.values[slot].swap(ROOM, Relaxed)))
    }

    /// `None` if the slot is untouched.
    pub fn read(&self, slot: usize) -> Option<SlotValue> {
        let cell = self.values.get(slot)?;
        let block = slot / BITS;
        (self.touched(block).load(Acquire) & bit(slot) != 0).then(|| {
            match self.extremes(block).load(Relaxed) & bit(slot) {
                0 => SlotValue::new(slot, SlotKind::Sum, (ROOM - room(cell.load(Relaxed))).into()),
                _ => SlotValue::new(slot, SlotKind::Extreme, cell.load(Relaxed).into()),
            }
        })
    }

    /// Empties the extremes and returns them. Any thread may call it, since what the owner stores in an extreme does
    /// not depend on the old value. A sum cannot be emptied this way: its owner may be about to store the old value
    /// plus one.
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

    /// Visits each value in order of slot, and empties it. Only the owning thread may call it, while its window points
    /// elsewhere and readers are locked out.
    ///
    /// A sum that was used stays marked as touched, since the next scope will probably use it too.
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
                    // An extreme, a sum that the last scope did not use, or a sum that an `inc` left negative.
                    kept &= !bit(slot);
                    let unusual =
                        if stored == ROOM && extremes & bit(slot) == 0 { None } else { self.read_coldly(slot) };
                    values[slot].store(0, Relaxed);
                    if let Some(item) = unusual {
                        visit(item);
                    }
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

    /// A quicker `add`, for a table that the window does not show, so that no signal handler can interfere. Returns
    /// false, with nothing changed, unless the slot is touched already and has room.
    #[inline(always)]
    pub fn try_add_to_touched(&self, slot: usize, amount: u64) -> bool {
        let Some(cell) = self.values.get(slot) else { return false };
        let room = cell.load(Relaxed);
        let has_room = room > amount;
        if has_room {
            cell.store(room - amount, Relaxed);
        }
        has_room
    }

    /// Leaves every slot untouched, under the same conditions as `drain`.
    pub fn clear(&self) {
        self.each_block(|block| {
            for at in ones(self.touched(block).swap(0, Relaxed)) {
                self.values[block * BITS + at].store(0, Relaxed);
            }
        });
        for summary in self.summary.iter().take(self.used.swap(0, Relaxed) as usize) {
            summary.store(0, Relaxed);
        }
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

    /// Marks a slot as touched. Call it after the slot's first store, so that a reader who sees the mark sees the
    /// value.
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
