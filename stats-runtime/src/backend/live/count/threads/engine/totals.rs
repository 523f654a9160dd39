//! The part of the totals that is in no table.

use super::super::host::AtomicU32;
use super::super::host::Ordering::Relaxed;
use super::scope_node::ScopeNode;
use super::spin_lock::SpinLock;
use super::sums::{SlotValue, Sums};

pub struct Totals {
    /// The counts of threads that have ended, and those that did not fit in a table, less what a reset has cancelled.
    /// Locked only while the thread list or some thread's stack is locked too, so a fork never finds it held.
    pub sums: SpinLock<Sums>,
    /// Goes up by one each time the totals start again, at a reset or in the child of a fork.
    pub round: AtomicU32,
}

impl Totals {
    #[inline]
    pub fn round(&self) -> u32 {
        self.round.load(Relaxed)
    }

    /// Adds values to a scope, its ancestors and the totals. With no scope, adds them to the totals alone.
    #[cold]
    pub(super) fn post(&self, scope: Option<&ScopeNode>, items: &[SlotValue]) {
        if let Some(scope) = scope {
            scope.post(items);
        }
        if scope.is_none_or(|scope| scope.reaches_totals) {
            self.sums.lock().absorb(items);
        }
    }

    /// As `post`, for values that were counted directly in the scope, and so belong to its aggregate too.
    pub(super) fn post_own(&self, scope: Option<&ScopeNode>, items: &[SlotValue]) {
        self.post(scope, items);
        if let Some(aggregate) = scope.filter(|scope| scope.reaches_totals).and_then(|scope| scope.aggregate) {
            aggregate.as_ref().absorb(self.round(), items);
        }
    }
}
