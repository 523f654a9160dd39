//! The hot path, and the numbering that lets it go without a bounds check. See `array` for how slots are encoded.

#![allow(unsafe_code)]

use super::super::host::Ordering::{AcqRel, Acquire, Relaxed, Release};
use super::super::host::{AtomicU32, AtomicU64, HOT_SLOTS, HOT_WIDTH, SPARE_SLOTS};
use super::super::host::{decrement_is_negative, replace, subtract};

/// The slots of one statistic in this thread's table, or slots that read as untouched.
///
/// When a method returns false, it has counted nothing, and the cold path must.
pub struct HotRow {
    window: *const AtomicU64,
    first: usize,
}

impl HotRow {
    /// # Safety
    ///
    /// `window` must point to `first + HOT_WIDTH` values that outlive the result.
    #[inline]
    pub unsafe fn new(window: *const AtomicU64, first: usize) -> Self {
        Self { window, first }
    }

    #[inline]
    pub fn try_add(&self, word: usize, amount: u64) -> bool {
        let (Some(slot), Ok(amount)) = (self.slot(word), i64::try_from(amount)) else { return false };
        let has_room = slot.load(Relaxed) as i64 > amount;
        if has_room {
            // SAFETY: `slot` checked that `word < HOT_WIDTH`, and the caller of `new` promised that many values.
            unsafe { subtract(self.window, self.first + word, amount as u64) };
        }
        has_room
    }

    /// Decrements first and tests afterwards, so a slot with no room is left negative.
    #[inline]
    pub fn try_inc(&self, word: usize) -> bool {
        // SAFETY: `word < HOT_WIDTH` is checked first, and the caller of `new` promised `first + HOT_WIDTH` values.
        word < HOT_WIDTH && !unsafe { decrement_is_negative(self.window, self.first + word) }
    }

    #[inline]
    pub fn try_raise(&self, word: usize, rank: u64) -> bool {
        let Some(slot) = self.slot(word) else { return false };
        let stored = slot.load(Relaxed);
        rank < stored || stored != 0 && rank != u64::MAX && replace(slot, stored, rank + 1)
    }

    #[inline]
    pub fn has_reached(&self, word: usize, rank: u64) -> bool {
        self.slot(word).is_some_and(|slot| rank < slot.load(Relaxed))
    }

    #[inline]
    fn slot(&self, word: usize) -> Option<&AtomicU64> {
        // SAFETY: `word < HOT_WIDTH` is checked first, and the caller of `new` promised `first + HOT_WIDTH` values.
        (word < HOT_WIDTH).then(|| unsafe { &*self.window.add(self.first).add(word) })
    }
}

/// The slots of one statistic. Slot 0 is never given out.
pub struct Slots {
    /// All that the hot path needs, in one load. The high half is `first`, and the low half is the window's offset from
    /// the thread pointer. It stays 0 until the statistic has slots, and for good if some table is too short for them.
    pub(in super::super) hot: AtomicU64,
    pub(in super::super) first: AtomicU32,
}

impl Slots {
    /// The first slot, and the `window_offset` that `Numbering::assign` was given. Both are 0 if the hot path cannot be
    /// used.
    #[inline]
    pub fn hot(&self) -> (usize, i32) {
        let hot = self.hot.load(Relaxed);
        ((hot >> 32) as usize, hot as i32)
    }

    #[inline]
    pub fn first(&self) -> Option<usize> {
        Some(self.first.load(Acquire) as usize).filter(|first| *first != 0)
    }

    /// Makes these the same slots as `other`.
    pub fn share(&self, other: &Self) {
        self.first.store(other.first.load(Acquire), Release);
        self.hot.store(other.hot.load(Relaxed), Relaxed);
    }
}

/// Gives out slots, and chooses the lengths of tables. The low half is how many slots have been given out. The high
/// half is the length of the shortest table, or 0 if there is none.
///
/// The two share one atomic, which orders a new table against a new statistic. Either the table is made long enough for
/// the statistic, or the statistic sees that it is not and stays off the hot path.
pub struct Numbering(pub(in super::super) AtomicU64);

impl Numbering {
    /// Gives a statistic `width` slots, unless it has them already. Returns the first.
    pub fn assign(&self, slots: &Slots, width: usize, window_offset: i32) -> usize {
        if let Some(first) = slots.first() {
            return first;
        }
        // If several threads race, each takes a range of slots and only the winner's is used. That way none waits.
        let (given, shortest) = unpack(self.0.fetch_add(width as u64, AcqRel));
        let first = given + 1;
        if let Err(winner) = slots.first.compare_exchange(0, first as u32, AcqRel, Acquire) {
            return winner as usize;
        }
        if first + HOT_WIDTH <= shortest.unwrap_or(HOT_SLOTS).min(HOT_SLOTS) {
            slots.hot.store((first as u64) << 32 | u64::from(window_offset as u32), Relaxed);
        }
        first
    }

    /// The length for a new table: enough for the slots so far. With `is_roomy`, enough for every slot that the hot
    /// path can reach.
    pub fn table_length(&self, is_roomy: bool) -> usize {
        let mut length = 0;
        let _ = self.0.fetch_update(AcqRel, Acquire, |packed| {
            let (given, shortest) = unpack(packed);
            length = (given + 1 + SPARE_SLOTS + HOT_WIDTH).max(if is_roomy { HOT_SLOTS } else { 0 });
            Some(given as u64 | (shortest.unwrap_or(length).min(length) as u64) << 32)
        });
        length
    }

    pub fn has_sized_a_table(&self) -> bool {
        unpack(self.0.load(Relaxed)).1.is_some()
    }
}

fn unpack(packed: u64) -> (usize, Option<usize>) {
    (packed as u32 as usize, Some((packed >> 32) as usize).filter(|shortest| *shortest != 0))
}
