//! Gives statistics their slots, and sizes tables to match.

use super::super::host::Ordering::{AcqRel, Acquire, Relaxed};
use super::super::host::{AtomicU32, AtomicU64, HOT_SLOTS, HOT_WIDTH, SPARE_SLOTS};

/// The most extremes that a statistic may have. They are its first words.
const MAX_EXTREMES: usize = 2;
/// The slots below this are never given out. A statistic that has none yet is *parked* there, so that its updates
/// find an untouched slot and take the cold path.
const FIRST_SLOT: usize = MAX_EXTREMES + HOT_WIDTH;

/// The slots of one statistic.
pub struct Slots {
    /// What the hot path takes for `first`. It stays parked if some thread's table is too short for the real one.
    pub(in super::super) hot: AtomicU32,
    /// 0 until it has slots.
    pub(in super::super) first: AtomicU32,
}

impl Slots {
    /// Where to park. An increment leaves a parked slot negative, which an extreme would read as a very high rank,
    /// and so skip its update. This keeps extremes in the slots below `MAX_EXTREMES`, and sums above.
    pub const fn parking(extremes: usize) -> u32 {
        (MAX_EXTREMES - extremes) as u32
    }

    #[inline]
    pub fn hot(&self) -> usize {
        self.hot.load(Relaxed) as usize
    }

    #[inline]
    pub fn first(&self) -> Option<usize> {
        Some(self.first.load(Acquire) as usize).filter(|first| *first != 0)
    }
}

/// The low half is how many slots have been given out. The high half is the length of the shortest table, or 0.
///
/// They share a word so that, of a new table and a new statistic, the later always knows of the earlier.
pub struct Numbering(pub(in super::super) AtomicU64);

impl Numbering {
    /// The first of a statistic's `width` slots.
    pub fn assign(&self, slots: &Slots, width: usize) -> usize {
        if let Some(first) = slots.first() {
            return first;
        }
        // Threads that race each take their own slots, and all but one's stay unused: nobody waits.
        let (given, shortest) = unpack(self.0.fetch_add(width as u64, AcqRel));
        let first = FIRST_SLOT + given;
        if let Err(winner) = slots.first.compare_exchange(0, first as u32, AcqRel, Acquire) {
            return winner as usize;
        }
        if first + HOT_WIDTH <= shortest.unwrap_or(HOT_SLOTS).min(HOT_SLOTS) {
            slots.hot.store(first as u32, Relaxed);
        }
        first
    }

    /// The length for a new table: enough for the slots so far, and if `is_roomy`, for all that may come.
    pub fn table_length(&self, is_roomy: bool) -> usize {
        let mut length = 0;
        let _ = self.0.fetch_update(AcqRel, Acquire, |packed| {
            let (given, shortest) = unpack(packed);
            length = (FIRST_SLOT + given + SPARE_SLOTS + HOT_WIDTH).max(if is_roomy { HOT_SLOTS } else { 0 });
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
