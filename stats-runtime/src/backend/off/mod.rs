//! The backend of a build without statistics.

pub mod harness;
pub mod remarks;
#[cfg(feature = "std")]
pub mod report;
#[cfg(feature = "std")]
pub mod scope;

use core::sync::atomic::AtomicU8;

use crate::backend::blueprint::Blueprint;
use crate::backend::storage::{Description, Lap, Marks, Question, Readout, Storage, Untouched, WordRow};
use crate::data::declaration::Meta;
#[cfg(feature = "alloc")]
use crate::data::snapshot::Snapshot;

/// Zero-sized storage. It is made of atomics so that it has the auto traits of live storage.
pub struct Nothing([AtomicU8; 0]);

impl Storage for Nothing {
    const LIVE: bool = false;

    type Stopwatch = ();
    type Marks = ();

    #[inline(always)]
    fn row(&self) -> impl WordRow {}

    #[inline(always)]
    fn open_rewrite(&self, _: Question<'_>, _: impl FnOnce(&mut Description<'_>)) -> Option<()> {
        Some(())
    }

    #[inline(always)]
    fn move_level(&self, _: impl Fn(i64) -> i64) {}

    #[inline(always)]
    fn word_of(&self, _: &str) -> usize {
        0
    }

    #[inline(always)]
    fn total_of(&self, _: &str) -> u64 {
        0
    }

    #[inline(always)]
    fn start(&self) {}

    #[inline(always)]
    fn stop((): &(), _: impl FnOnce(&Self, Lap)) {}

    #[inline]
    fn read<T>(&self, interpret: impl FnOnce(&dyn Readout) -> T) -> T {
        interpret(&Untouched)
    }

    #[inline(always)]
    fn register(&self) {}

    #[inline]
    fn meta(&self) -> Option<&Meta> {
        None
    }
}

impl Marks for () {
    #[inline(always)]
    fn set() {}

    #[inline(always)]
    fn close(self) -> bool {
        false
    }
}

impl WordRow for () {
    #[inline(always)]
    fn add(&self, _: usize, _: u64) {}

    #[inline(always)]
    fn inc(&self, _: usize) {}

    #[inline(always)]
    fn raise(&self, _: usize, _: u64) {}
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_off_initializer {
    ($this:ident, $kind:ty, ($($texts:tt)*), $($unused:tt)*) => {
        $crate::__private::nothing(<$kind as $crate::__private::Declare>::BLUEPRINT, $($texts)*)
    };
}
pub use __stats_off_initializer as initializer;

/// What `initializer!` calls.
pub mod support {
    pub use super::nothing;
}

/// Takes the group, name and description only so that they are checked, and used, as in a live build.
#[allow(unsafe_code)]
pub const fn nothing<K>(_: Blueprint<K>, _: &'static str, _: &'static str, _: &'static str) -> K {
    assert!(!Blueprint::<K>::IS_LIVE);
    // SAFETY: a kind that is not live is a transparent wrapper of `Nothing`, which has no bytes.
    unsafe { const { core::mem::MaybeUninit::zeroed() }.assume_init() }
}

#[cfg(feature = "alloc")]
#[inline]
pub fn snapshot() -> Snapshot {
    Snapshot::disabled()
}

#[inline]
pub fn reset() {}

#[inline]
pub fn is_in_own_work() -> bool {
    false
}

#[inline]
pub fn is_active() -> bool {
    false
}

#[inline]
pub fn set_active(_: bool) {}

#[cfg(feature = "std")]
fn say_once(said: &core::sync::atomic::AtomicBool, line: &str) {
    use std::io::Write;
    if !said.swap(true, core::sync::atomic::Ordering::Relaxed) {
        // A program must not fail because its standard error does.
        let _ = std::io::stderr().write_all(line.as_bytes());
    }
}
