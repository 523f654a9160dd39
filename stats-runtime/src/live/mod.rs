//! The backend of a build with statistics.
//!
//! A static is a [`Site`]. The *engine* keeps its words: per thread with `std`, and in shared atomics without.

mod constructor;
#[cfg(feature = "alloc")]
mod listing;
mod registry;
#[cfg(feature = "std")]
pub mod report;
#[cfg(not(feature = "std"))]
mod shared;
mod site;
#[cfg(feature = "std")]
mod sys;
#[cfg(feature = "std")]
mod threads;

use core::sync::atomic;
use core::sync::atomic::Ordering::Relaxed;

pub use constructor::{initializer, support};
pub use engine::reset;
#[cfg(feature = "alloc")]
pub use listing::snapshot;
#[cfg(not(feature = "std"))]
use shared as engine;
pub use site::Site;
#[cfg(feature = "std")]
use threads as engine;

static ACTIVE: atomic::AtomicBool = atomic::AtomicBool::new(false);

#[inline]
pub fn is_active() -> bool {
    #[cfg(feature = "std")]
    if report::is_requested() {
        return true;
    }
    ACTIVE.load(Relaxed)
}

pub fn set_active(active: bool) {
    ACTIVE.store(active, Relaxed);
}
