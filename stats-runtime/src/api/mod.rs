//! The top floor: what users call. Each item is written once, over whichever backend is on.

pub mod allocations;
#[cfg(feature = "always")]
pub mod always;
pub mod analysis;
#[cfg(feature = "alloc")]
pub mod assertion;
pub mod cases;
pub mod inline;
pub mod kinds;
#[cfg(feature = "alloc")]
mod lookup;
pub mod remarks;
#[cfg(feature = "std")]
pub mod report;
pub mod rewrite;
#[cfg(feature = "std")]
pub mod scope;
pub mod stats_test;
#[cfg(feature = "serde")]
pub mod tooling;
pub mod totals;
