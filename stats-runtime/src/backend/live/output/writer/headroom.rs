//! Lets a program that has run out of memory exit with its own status, and usually with its report.
//!
//! An allocation that fails aborts the process. A solver under `ulimit -v` may well exit just after one of its own has failed.

use alloc::vec::Vec;
use core::hint::black_box;

use crate::backend::live::cases;
use crate::backend::live::count::registry;
use crate::backend::live::sys::memory::PageVec;

/// Enough for an allocator to grow its heap. It is never written, so it takes no real memory.
const RESERVED_BYTES: usize = if cfg!(unix) { 2 << 20 } else { 0 };

/// Address space that is kept from the program until its last report.
pub struct Headroom(PageVec<u8>);

impl Headroom {
    pub const fn new() -> Self {
        Self(PageVec::new())
    }

    pub fn reserve(&mut self) {
        let _ = self.0.try_reserve_exact(RESERVED_BYTES);
    }

    pub fn release(&mut self) {
        *self = Self::new();
    }
}

/// Whether the allocator can give about as much as a report takes.
pub fn is_enough() -> bool {
    let bytes = (16 << 10) + 512 * registry::sites().count() + 64 * cases::count();
    let mut trial = Vec::<u8>::new();
    let is_granted = trial.try_reserve_exact(bytes).is_ok();
    black_box(&trial);
    is_granted
}
