//! All that `tables` takes from outside. The loom models compile `tables` against a module like this one.

pub use core::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize, Ordering};

pub use super::decrement::decrement_is_negative;
pub use crate::backend::live::atomic::AtomicU64;
pub use crate::backend::live::sys::{Guard, Lock, map_zeroed, unmap};

/// The slots in one chunk of a table. Only the pages that are written take memory, where the system allows.
pub const WINDOW: usize = if cfg!(all(unix, target_pointer_width = "64")) { 1 << 18 } else { 1 << 15 };

/// How many words of one statistic the hot path reaches.
pub const HOT_WIDTH: usize = 2048;

/// A vector that bypasses the global allocator, which may itself count or read statistics.
pub type SystemVec<T> = allocator_api2::vec::Vec<T, std::alloc::System>;

pub const fn system_vec<T>() -> SystemVec<T> {
    SystemVec::new_in(std::alloc::System)
}

/// Arranges for `Local::end` to be called when this thread ends.
pub fn watch_thread() {
    super::start();
    crate::backend::live::sys::at_thread_end(super::end_thread);
}
