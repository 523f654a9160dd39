//! The hot path: one load, one branch, one store. See `table` for how slots are encoded.

use super::super::host::Ordering::Relaxed;
use super::super::host::{AtomicU64, HOT_WIDTH};

/// The slots of one statistic in this thread's table, or slots that read as untouched.
///
/// When a method returns false, it has counted nothing, and the cold path must.
pub struct HotRow(*const AtomicU64);

impl HotRow {
    /// # Safety
    ///
    /// `first` must point to `HOT_WIDTH` slots that outlive the result.
    #[inline]
    pub unsafe fn new(first: *const AtomicU64) -> Self {
        Self(first)
    }

    #[inline]
    pub fn try_add(&self, word: usize, amount: u64) -> bool {
        self.try_update(word, |room| (room > amount).then(|| room - amount))
    }

    #[inline]
    pub fn try_inc(&self, word: usize) -> bool {
        // On the sign, so that the decrement sets the flag for the branch and no test is needed.
        self.try_update(word, |room| Some(room.wrapping_sub(1)).filter(|left| *left as i64 >= 0))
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

    /// `update` must refuse zero.
    #[inline]
    fn try_update(&self, word: usize, update: impl FnOnce(u64) -> Option<u64>) -> bool {
        let Some(slot) = self.slot(word) else { return false };
        update(slot.load(Relaxed)).map(|stored| slot.store(stored, Relaxed)).is_some()
    }

    #[inline]
    fn slot(&self, word: usize) -> Option<&AtomicU64> {
        // SAFETY: as the caller of `new` promised.
        (word < HOT_WIDTH).then(|| unsafe { &*self.0.add(word) })
    }
}
