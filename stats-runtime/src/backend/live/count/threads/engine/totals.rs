//! The part of the totals that is in no table.

use super::super::host::AtomicU32;
use super::super::host::Ordering::Relaxed;
use super::scope_node::ScopeNode;
use super::spin_lock::SpinLock;
use super::sums::{SlotValue, Sums};

pub struct Totals {
    /// What ended threads have left and what did not fit in a table, less what a reset has cancelled. Locked only
    /// under the lock of the ledger or of a thread's layers, so a fork never finds it held.
    pub sums: SpinLock<Sums>,
    /// How often the totals have started again.
    pub round: AtomicU32,
}

impl Totals {
    #[inline]
    pub fn round(&self) -> u32 {
        self.round.load(Relaxed)
    }

    /// Counts entries in a scope, its ancestors and the totals; or with no scope, in the totals alone.
    #[cold]
    pub(super) fn post(&self, scope: Option<&ScopeNode>, items: &[SlotValue]) {
        scope.inspect(|scope| scope.post(items));
        if scope.is_none_or(|scope| scope.reaches_totals) {
            self.sums.lock().absorb(items);
        }
    }

    /// As `post`, for entries that were counted directly in the scope, and so belong to its case too.
    pub(super) fn post_own(&self, scope: Option<&ScopeNode>, items: &[SlotValue]) {
        self.post(scope, items);
        if let Some(case) = scope.filter(|scope| scope.reaches_totals).and_then(|scope| scope.case) {
            case.absorb(self.round(), items);
        }
    }
}
