//! The memory that the library keeps for itself. It bypasses the global allocator, which may be counting.

#![allow(unsafe_code)]

use core::alloc::Layout;
use core::ptr::NonNull;
use std::alloc::System;

use allocator_api2::alloc::{AllocError, Allocator};
use allocator_api2::vec::Vec;

use super::muting::Muted;

pub type HeapVec<T> = Vec<T, Heap>;

pub const fn heap_vec<T>() -> HeapVec<T> {
    Vec::new_in(Heap)
}

/// The system's allocator. The thread is muted during each call, since the program may count in a `malloc` of its own.
pub struct Heap;

// SAFETY: each call is passed on unchanged to `System`, which is an `Allocator`, and has no state of its own.
unsafe impl Allocator for Heap {
    #[inline(never)]
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let _muted = Muted::new();
        System.allocate(layout)
    }

    fn allocate_zeroed(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let _muted = Muted::new();
        System.allocate_zeroed(layout)
    }

    #[inline(never)]
    unsafe fn deallocate(&self, block: NonNull<u8>, layout: Layout) {
        let _muted = Muted::new();
        // SAFETY: the caller promises a live block of this allocator with this layout, and `System` made each such block.
        unsafe { System.deallocate(block, layout) }
    }

    #[inline(never)]
    unsafe fn grow(&self, block: NonNull<u8>, old: Layout, new: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let _muted = Muted::new();
        // SAFETY: as in `deallocate`. The caller also promises that the new layout is no smaller.
        unsafe { System.grow(block, old, new) }
    }
}
