//! Statistics that are live in every build, like LLVM's `ALWAYS_ENABLED_STATISTIC`.
//!
//! They are the same kinds with the same methods, and appear in snapshots, scopes and reports. They do not set
//! [`ENABLED`](crate::ENABLED), and while that is false, the environment is read only if the program calls
//! `report::from_env`.
//!
//! ```
//! use stats_runtime::{always, statistic};
//!
//! /// Number of conflicts
//! #[statistic(group = "sat")]
//! static CONFLICTS: always::Counter;
//!
//! CONFLICTS.inc();
//! assert_eq!(CONFLICTS.get(), 1);
//! ```

use crate::backend::Always;

/// A [`Counter`](crate::Counter) that is always live.
pub type Counter = crate::Counter<Always>;
/// A [`Max`](crate::Max) that is always live.
pub type Max = crate::Max<Always>;
/// A [`Min`](crate::Min) that is always live.
pub type Min = crate::Min<Always>;
/// A [`Gauge`](crate::Gauge) that is always live.
pub type Gauge = crate::Gauge<Always>;
/// A [`Ratio`](crate::Ratio) that is always live.
pub type Ratio = crate::Ratio<Always>;
/// A [`Histogram`](crate::Histogram) that is always live.
pub type Histogram = crate::Histogram<Always>;
/// A [`Timer`](crate::Timer) that is always live.
pub type Timer = crate::Timer<Always>;
/// The guard of a [`Timer`].
pub type TimerGuard = crate::TimerGuard<Always>;
/// A [`Keyed`](crate::Keyed) that is always live.
pub type Keyed<K> = crate::Keyed<K, Always>;
