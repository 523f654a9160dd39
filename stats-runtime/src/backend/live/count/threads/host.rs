//! All that `engine` takes from outside. The loom models compile `engine` against a module like this one.

use core::cell::Cell;
pub use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};

// The engine stores these three types for the host, and never looks inside them.
/// One for each thread, where other threads can find it.
pub use super::activity::Activity as ThreadAttachment;
/// Owns one of the engine's aggregates, which it gives through `AsRef`.
pub use super::case::LiveCase as AggregateOwner;
pub use super::heap::{Heap, HeapVec, heap_vec};
/// One for each scope.
pub use super::origin::ScopeOrigin as ScopeAttachment;
pub use crate::backend::live::atomic::AtomicU64;
pub use crate::backend::live::count::section::RUN_AT_START as SLOTS_ARE_KNOWN_AT_START;
pub use crate::backend::live::sys::cpu::{decrement_is_negative, replace, set_bits, subtract};
pub use crate::backend::live::sys::memory::{PageVec, map, unmap};
pub use crate::backend::live::sys::{Lock, LockGuard, keep_waiting};

/// How many slots the hot path reaches.
pub const HOT_SLOTS: usize = if cfg!(all(unix, target_pointer_width = "64", not(miri))) { 1 << 18 } else { 1 << 15 };
/// How many words of one statistic the hot path reaches.
pub const HOT_WIDTH: usize = 1024;
/// How many slots each table keeps spare, for the statistics of a library that is loaded later and shares this runtime.
pub const SPARE_SLOTS: usize = 1024;
/// How many slots a table maps at a time for the later keys of a `Keyed<str>`. See `engine::annex`.
pub const WING_SLOTS: usize = 1 << 14;
/// How many nested scopes have a layer each. Deeper scopes take turns in the last layer, which is slower.
pub const DEPTHS: usize = 16;

/// What the window shows when a thread has no table to count in. No value ever rises above zero, and few are written,
/// so it takes address space but next to no memory.
static NO_TABLE: [AtomicU64; HOT_SLOTS] = [const { AtomicU64::new(0) }; HOT_SLOTS];

/// A thread's pointer to the values that it updates.
pub struct Window(pub Cell<*const AtomicU64>);

impl Window {
    pub const fn new() -> Self {
        Self(Cell::new((&raw const NO_TABLE).cast()))
    }

    /// Returns the window's own address, and exposes its provenance so that assembly may read through it.
    pub fn expose(&self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    #[inline]
    pub fn set(&self, values: Option<*const AtomicU64>) {
        self.0.set(values.unwrap_or(NO_TABLE.as_ptr()));
    }
}

static HAS_DROPPED_A_COUNT: AtomicBool = AtomicBool::new(false);

/// Records that a count was lost, so that the report can say so.
#[cold]
pub fn note_dropped_count() {
    HAS_DROPPED_A_COUNT.store(true, Ordering::Relaxed);
}

pub fn has_dropped_a_count() -> bool {
    HAS_DROPPED_A_COUNT.load(Ordering::Relaxed)
}
