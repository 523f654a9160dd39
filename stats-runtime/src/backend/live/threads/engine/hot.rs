//! The hot path: one slot and one branch. See `table` for how slots are encoded.

use super::super::host::Ordering::Relaxed;
use super::super::host::{AtomicU64, HOT_WIDTH, decrement_is_negative};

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
        let room = slot.load(Relaxed) as i64;
        (room > amount).then(|| slot.store((room - amount) as u64, Relaxed)).is_some()
    }

    /// It decrements first and asks afterwards, so a slot with no room is left negative.
    #[inline]
    pub fn try_inc(&self, word: usize) -> bool {
        // SAFETY: as the caller of `new` promised.
        word < HOT_WIDTH && !unsafe { decrement_is_negative(self.window, self.first + word) }
    }

    #[inline]
    pub fn try_raise(&self, word: usize, rank: u64) -> bool {
        let Some(slot) = self.slot(word) else { return false };
        let stored = slot.load(Relaxed);
        if rank < stored {
            return true;
        }
        if stored == 0 || rank == u64::MAX {
            return false;
        }
        slot.store(rank + 1, Relaxed);
        true
    }

    #[inline]
    pub fn has_reached(&self, word: usize, rank: u64) -> bool {
        self.slot(word).is_some_and(|slot| rank < slot.load(Relaxed))
    }

    #[inline]
    fn slot(&self, word: usize) -> Option<&AtomicU64> {
        // SAFETY: as the caller of `new` promised.
        (word < HOT_WIDTH).then(|| unsafe { &*self.window.add(self.first).add(word) })
    }
}
