//! The backend of a build with statistics.
//!
//! A static is a [`Site`]. `counting` keeps its words: it is `threads` with `std`, and `shared` without.

#[macro_use]
mod section;

#[cfg(feature = "std")]
mod audience;
mod constructor;
#[cfg(feature = "std")]
mod files;
#[cfg(feature = "std")]
mod first_count;
#[cfg(feature = "std")]
mod fork;
mod keys;
mod level;
#[cfg(feature = "alloc")]
mod listing;
mod registry;
#[cfg(feature = "std")]
pub mod remarks;
#[cfg(feature = "std")]
pub mod report;
#[cfg(not(feature = "std"))]
mod shared;
mod site;
#[cfg(feature = "std")]
mod sys;
#[cfg(feature = "std")]
mod threads;
#[cfg(feature = "std")]
mod trace;

#[cfg(target_has_atomic = "64")]
use core::sync::atomic;
use core::sync::atomic::Ordering::Relaxed;

#[cfg(feature = "std")]
pub use constructor::initializer;
#[cfg(not(feature = "std"))]
pub use constructor::mixed_initializer as initializer;
#[allow(unused_imports, reason = "the switch picks one initializer")]
pub use constructor::{mixed_initializer, support};
#[cfg(feature = "alloc")]
pub use counting::snapshot;
#[cfg(not(target_has_atomic = "64"))]
use portable_atomic as atomic;
#[cfg(not(feature = "std"))]
use shared as counting;
pub use site::Site;
#[cfg(feature = "std")]
use threads as counting;
#[cfg(feature = "std")]
pub use threads::scope;

static ACTIVE: atomic::AtomicBool = atomic::AtomicBool::new(false);

#[inline]
pub fn is_active() -> bool {
    #[cfg(feature = "std")]
    if report::is_requested() || scope::is_in_scope() {
        return true;
    }
    ACTIVE.load(Relaxed)
}

pub fn set_active(active: bool) {
    ACTIVE.store(active, Relaxed);
    #[cfg(feature = "std")]
    audience::set(audience::Viewer::Program, active);
}

pub fn reset() {
    counting::reset();
    restart_peaks();
}

fn restart_peaks() {
    registry::sites().for_each(|site| site.level.restart_peak());
}

/// True for one caller only. The others neither wait for it nor write.
#[cfg(feature = "std")]
fn is_first_time(is_done: &core::sync::atomic::AtomicBool) -> bool {
    !is_done.load(Relaxed) && !is_done.swap(true, Relaxed)
}
