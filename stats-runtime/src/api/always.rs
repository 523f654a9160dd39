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

use super::kinds;
use crate::backend::Always;

/// A [`Counter`](crate::Counter) that is always live.
pub type Counter = kinds::Counter<Always>;
/// A [`Max`](crate::Max) that is always live.
pub type Max = kinds::Max<Always>;
/// A [`Min`](crate::Min) that is always live.
pub type Min = kinds::Min<Always>;
/// A [`Gauge`](crate::Gauge) that is always live.
pub type Gauge = kinds::Gauge<Always>;
/// A [`Ratio`](crate::Ratio) that is always live.
pub type Ratio = kinds::Ratio<Always>;
/// A [`Histogram`](crate::Histogram) that is always live.
pub type Histogram = kinds::Histogram<Always>;
/// A [`Timer`](crate::Timer) that is always live.
pub type Timer = kinds::Timer<Always>;
/// The guard of a [`Timer`].
pub type TimerGuard = kinds::TimerGuard<Always>;
/// A [`Keyed`](crate::Keyed) that is always live.
pub type Keyed<K> = kinds::Keyed<K, Always>;
