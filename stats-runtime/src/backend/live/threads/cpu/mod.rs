//! The parts of the hot path that depend on the processor: finding the window, and leaving for the cold path.
//!
//! Rust's own thread-locals have two faults here. In a library crate they are reached through a call, around which
//! the compiler saves registers even though the linker then removes it. And the compiler keeps their address in a
//! register, which is another thread's once a stackful coroutine has moved. So on Linux the window is in assembly.

#![allow(unsafe_code)]

mod owned;

pub use self::owned::{decrement_is_negative, set_bits};
use crate::backend::live::atomic::AtomicU64;

crate::data::choose! {
    if all(target_os = "linux", any(target_env = "gnu", target_env = "musl"), target_pointer_width = "64",
           any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)) {
        #[macro_use]
        mod elf;
        #[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
        #[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
        #[macro_use]
        mod native;
        pub use self::native::*;
    } else {
        #[macro_use]
        mod portable;
        pub use self::portable::{set_window, window};
    }
}

pub const NO_TABLE_LENGTH: usize = if cfg!(all(unix, target_pointer_width = "64")) { 1 << 18 } else { 1 << 15 };

/// What the window shows when a thread has no table to count in. No value ever rises above zero, and few are written,
/// so it takes address space but next to no memory.
pub static NO_TABLE: [AtomicU64; NO_TABLE_LENGTH] = [const { AtomicU64::new(0) }; NO_TABLE_LENGTH];
