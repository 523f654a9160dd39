//! All that `engine` takes from outside. The loom models compile `engine` against a module like this one.

#![allow(unsafe_code)]

pub use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, Ordering};
use core::time::Duration;
use core::{ptr, slice};
pub use std::sync::{Mutex, MutexGuard};

pub use super::calls::Calls;
pub use super::cases::{Case, restart as restart_cases};
use super::cpu::{self, NO_TABLE};
pub use super::cpu::{decrement_is_negative, set_bits};
pub use crate::backend::live::atomic::AtomicU64;
pub use crate::backend::live::section::RUN_AT_START as SLOTS_ARE_KNOWN_AT_START;
use crate::backend::live::sys;
pub use crate::backend::live::sys::{Guard, Lock};

/// How many slots the hot path reaches.
pub const HOT_SLOTS: usize = cpu::NO_TABLE_LENGTH;
/// How many words of one statistic it reaches.
pub const HOT_WIDTH: usize = 1024;
/// In each table, for the statistics of a library that is loaded later and shares this copy of the runtime.
pub const SPARE_SLOTS: usize = 1024;

/// A vector that bypasses the global allocator, which may itself count or read statistics.
pub type SystemVec<T> = allocator_api2::vec::Vec<T, std::alloc::System>;

pub const fn system_vec<T>() -> SystemVec<T> {
    SystemVec::new_in(std::alloc::System)
}

/// The calling thread's pointer to the values that it updates.
pub struct Window;

impl Window {
    #[inline]
    pub fn set(&self, values: Option<*const AtomicU64>) {
        cpu::set_window(values.unwrap_or(NO_TABLE.as_ptr()));
    }
}

/// Maps a `T` followed by words that are zero. Only the pages that are written take memory, where the system allows.
pub fn map<T>(words: usize, make: impl FnOnce(&'static [AtomicU64]) -> T) -> Option<&'static T> {
    let mapped = ptr::NonNull::new(sys::map_zeroed(length::<T>(words)))?;
    // SAFETY: the memory is new and aligned, with room for both, and it stays until `unmap`.
    unsafe {
        mapped.cast().write(make(slice::from_raw_parts(mapped.add(length::<T>(0)).cast().as_ptr(), words)));
        Some(mapped.cast().as_ref())
    }
}

/// # Safety
///
/// `mapped` must come from `map` with as many words, and nothing may use it afterwards.
pub unsafe fn unmap<T>(mapped: *const T, words: usize) {
    // SAFETY: as the caller promises.
    unsafe {
        mapped.cast_mut().drop_in_place();
        sys::unmap(mapped.cast_mut().cast(), length::<T>(words));
    }
}

fn length<T>(words: usize) -> usize {
    size_of::<T>().next_multiple_of(size_of::<AtomicU64>()) + words * size_of::<AtomicU64>()
}

/// Lets another thread finish what it is doing. False if it never will.
pub fn keep_waiting(waits_so_far: u32) -> bool {
    match waits_so_far {
        ..100 => core::hint::spin_loop(),
        100..200 => std::thread::yield_now(),
        // Yielding would never let a thread of lower priority run.
        _ => std::thread::sleep(Duration::from_micros(50)),
    }
    !sys::is_last_thread()
}

static HAS_DROPPED_A_COUNT: AtomicBool = AtomicBool::new(false);

#[cold]
pub fn note_dropped_count() {
    HAS_DROPPED_A_COUNT.store(true, Ordering::Relaxed);
}

pub fn has_dropped_a_count() -> bool {
    HAS_DROPPED_A_COUNT.load(Ordering::Relaxed)
}
