//! The counts of one named piece of the work.

use super::spin_lock::{Locked, SpinLock};
use super::sums::{SlotValue, Sums};

/// Scopes with the same path of names share one, which lasts as long as the process.
///
/// It holds only what was counted directly in it, so threads in different functions of one file share nothing. A
/// reader adds the inner cases to the outer.
pub struct LiveCase {
    pub name: &'static str,
    pub parent: Option<&'static LiveCase>,
    /// The round of the totals that the counts are from, and the counts. Locked only under another of the engine's locks, so never at a fork.
    sums: SpinLock<(u32, Sums)>,
}

impl LiveCase {
    pub fn new(name: &'static str, parent: Option<&'static LiveCase>) -> Self {
        Self { name, parent, sums: SpinLock::new((0, Sums::new()), false) }
    }

    pub(super) fn absorb(&self, round: u32, items: &[SlotValue]) {
        self.sums(round).1.absorb(items);
    }

    /// What is from an earlier round is forgotten, so a reset need not visit every case.
    #[inline]
    pub(super) fn sums(&self, round: u32) -> Locked<'_, (u32, Sums)> {
        let mut sums = self.sums.lock();
        if sums.0 != round {
            *sums = (round, Sums::new());
        }
        sums
    }
}
