//! The backend of a build with statistics. Each folder imports only from those after it:
//!
//! - `output` writes the report, remarks, the trace and the journal of a bisection.
//! - `bisection`, `cases` and `timers` are a capability each.
//! - `count` keeps each static, which is a [`Site`], and its words.
//! - `sys` is the operating system.
//!
//! The files beside this one join them into what `off` has too. Without `std` there is only `count`.

#[macro_use]
mod count;

mod constructor;
mod storage;

#[cfg(target_has_atomic = "64")]
use core::sync::atomic;
use core::sync::atomic::Ordering::Relaxed;

#[cfg(not(target_has_atomic = "64"))]
use portable_atomic as atomic;

#[allow(unused_imports, reason = "the switch picks one initializer")]
pub use self::constructor::{mixed_initializer, support};
pub use self::count::{Site, is_in_own_work};

crate::data::choose! {
    if feature = "std" {
        mod bisection;
        mod cases;
        mod libtest;
        mod output;
        pub mod scope;
        mod sys;
        mod timers;

        pub use self::constructor::initializer;
        pub use self::count::harness;
        pub use self::output::report;
        pub use self::scope::snapshot;

        /// A case serves remarks as well as statistics, so it is live whenever they are.
        pub mod remarks {
            pub use super::output::remarks::*;
            pub use super::scope::{InCase, case_name};
        }
    } else {
        pub use self::constructor::mixed_initializer as initializer;
        #[cfg(feature = "alloc")]
        pub use self::count::snapshot;
        pub use super::off::harness;
    }
}

pub fn reset() {
    count::reset();
    #[cfg(feature = "std")]
    report::note_reset();
}

static ACTIVE: atomic::AtomicBool = atomic::AtomicBool::new(false);

#[inline]
pub fn is_active() -> bool {
    #[cfg(feature = "std")]
    if report::is_requested() || count::is_in_scope() {
        return true;
    }
    ACTIVE.load(Relaxed)
}

pub fn set_active(active: bool) {
    ACTIVE.store(active, Relaxed);
    #[cfg(feature = "std")]
    cases::set_viewer(cases::Viewer::Program, active);
}
