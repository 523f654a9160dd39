//! A set of sums that any number of scopes add to, and that outlives them.

use super::spin_lock::{Locked, SpinLock};
use super::sums::{SlotValue, Sums};

/// What was counted directly in the scopes that share it. A child scope with another aggregate adds nothing here.
///
/// The host keeps each aggregate inside a value of its own, an `AggregateOwner`, which lasts as long as the process.
/// The lock is taken only under another of the engine's locks, so a fork never finds it held.
pub struct Aggregate(SpinLock<RoundSums>);

pub(super) struct RoundSums {
    /// The value of `Totals::round` when these sums were counted.
    round: u32,
    pub sums: Sums,
}

impl Aggregate {
    pub fn new() -> Self {
        Self(SpinLock::new(RoundSums { round: 0, sums: Sums::new() }, false))
    }

    pub(super) fn absorb(&self, round: u32, items: &[SlotValue]) {
        self.lock(round).sums.absorb(items);
    }

    /// Locks the sums, and empties them if they are from an earlier round. So a reset need not visit every aggregate.
    #[inline]
    pub(super) fn lock(&self, round: u32) -> Locked<'_, RoundSums> {
        let mut locked = self.0.lock();
        if locked.round != round {
            *locked = RoundSums { round, sums: Sums::new() };
        }
        locked
    }
}
