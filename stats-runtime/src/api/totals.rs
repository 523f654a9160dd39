//! The totals of the whole program.

use crate::backend::{ENABLED, statistics as backend};
#[cfg(feature = "alloc")]
use crate::data::snapshot::Snapshot;

/// Reads every declared statistic, as counted by all threads so far.
///
/// It includes each update that happened before the call, such as those of a joined thread or a finished parallel
/// loop. When statistics are off, it is empty.
///
/// ```
/// # use stats_runtime::{Counter, statistic};
/// #[statistic(group = "sroa")]
/// static NUM_PARTITIONS: Counter;
///
/// NUM_PARTITIONS.add(3);
/// let all = stats_runtime::snapshot();
/// assert_eq!(all.get("sroa.NUM_PARTITIONS"), stats_runtime::ENABLED.then_some(3));
/// ```
#[cfg(feature = "alloc")]
#[inline]
#[must_use]
pub fn snapshot() -> Snapshot {
    backend::snapshot()
}

/// Starts the totals again from nothing.
///
/// Earlier updates are gone and later ones count. One that races with the call may fall on either side. Scopes and
/// the levels of gauges are untouched, and peaks restart from the level.
#[inline]
pub fn reset() {
    backend::reset();
}

/// Whether statistics are on and someone is looking: a report was asked for, [`set_active`] was called, or this
/// thread is in a scope.
///
/// Use it to skip costly work that is done only to count. Counting itself never depends on it.
#[inline]
#[must_use]
pub fn is_active() -> bool {
    ENABLED && backend::is_active()
}

/// Makes [`is_active`] true without asking for a report, for a program that reads its statistics in code.
///
/// `false` undoes that, and leaves the other reasons to be active as they are.
#[inline]
pub fn set_active(active: bool) {
    backend::set_active(active);
}
