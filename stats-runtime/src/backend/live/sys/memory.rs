//! Memory straight from the system, for code that may not call any allocator.

use core::alloc::Layout;
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};
use core::slice;

use allocator_api2::alloc::{AllocError, Allocator};
use allocator_api2::vec::Vec;

use crate::backend::live::atomic::AtomicU64;

/// A vector that does not even call `malloc`, so it can grow in a signal handler.
pub struct PageVec<T>(Vec<T, Pages>);

impl<T> PageVec<T> {
    pub const fn new() -> Self {
        Self(Vec::new_in(Pages))
    }

    /// False if the system is out of memory.
    #[inline(always)]
    pub fn try_push(&mut self, item: T) -> bool {
        if self.0.len() == self.0.capacity() {
            self.grow();
        }
        self.0.push_within_capacity(item).is_ok()
    }

    #[cold]
    fn grow(&mut self) {
        let _ = self.0.try_reserve(4096 / size_of::<T>());
    }
}

impl<T> Deref for PageVec<T> {
    type Target = Vec<T, Pages>;

    #[inline]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for PageVec<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// Maps a `T` followed by words that are zero. Only the pages that are written take memory, where the system allows.
pub fn map<T>(words: usize, make: impl FnOnce(&'static [AtomicU64]) -> T) -> Option<&'static T> {
    let (layout, offset) = layout::<T>(words)?;
    let mapped = Pages.allocate(layout).ok()?.cast::<u8>();
    // SAFETY: the memory is new and zero, with room for both, and it stays until `unmap`.
    unsafe {
        mapped.cast().write(make(slice::from_raw_parts(mapped.add(offset).cast().as_ptr(), words)));
        // A reference reaches only the `T`, so `unmap` finds the whole block again by its address.
        let _ = mapped.as_ptr().expose_provenance();
        Some(mapped.cast().as_ref())
    }
}

/// # Safety
///
/// `mapped` must come from `map` with as many words, and nothing may use it afterwards.
pub unsafe fn unmap<T>(mapped: *const T, words: usize) {
    let mapped = NonNull::new(ptr::with_exposed_provenance_mut::<T>(mapped.addr()));
    if let Some((mapped, (layout, _))) = mapped.zip(layout::<T>(words)) {
        // SAFETY: the caller promises that `map` made this block, with a `T` at its start and so with this layout, and
        // that nothing uses it afterwards.
        unsafe {
            mapped.drop_in_place();
            Pages.deallocate(mapped.cast(), layout);
        }
    }
}

/// With the offset of the words.
fn layout<T>(words: usize) -> Option<(Layout, usize)> {
    Layout::new::<T>().extend(Layout::array::<AtomicU64>(words).ok()?).ok()
}

/// Zero bytes, straight from the system.
pub struct Pages;

// SAFETY: each block is a mapping of its own, which stays until it is deallocated. No type here is aligned beyond a page.
unsafe impl Allocator for Pages {
    fn allocate(&self, layout: Layout) -> Result<NonNull<[u8]>, AllocError> {
        let block = NonNull::new(super::keeping_errno(|| map_pages(layout))).ok_or(AllocError)?;
        Ok(NonNull::slice_from_raw_parts(block, layout.size()))
    }

    unsafe fn deallocate(&self, block: NonNull<u8>, _layout: Layout) {
        // SAFETY: the contract of `Allocator` makes the caller pass a live block from `allocate`, with its layout.
        unsafe {
            #[cfg(all(unix, not(miri)))]
            libc::munmap(block.as_ptr().cast(), _layout.size());
            #[cfg(all(windows, not(miri)))]
            VirtualFree(block.as_ptr(), 0, MEM_RELEASE);
            #[cfg(any(not(any(unix, windows)), miri))]
            std::alloc::System.deallocate(block, _layout);
        }
    }
}

crate::data::choose! {
    if all(unix, not(miri)) {
        fn map_pages(layout: Layout) -> *mut u8 {
            let access = libc::PROT_READ | libc::PROT_WRITE;
            let flags = libc::MAP_PRIVATE | libc::MAP_ANON;
            // SAFETY: a new anonymous mapping aliases nothing, and the advice is about that mapping.
            unsafe {
                let mapped = libc::mmap(ptr::null_mut(), layout.size(), access, flags, -1, 0);
                if mapped == libc::MAP_FAILED {
                    return ptr::null_mut();
                }
                // One huge page would cost more than all the slots that a thread is likely to touch.
                #[cfg(any(target_os = "linux", target_os = "android"))]
                libc::madvise(mapped, layout.size(), libc::MADV_NOHUGEPAGE);
                mapped.cast()
            }
        }
    } else if all(windows, not(miri)) {
        const MEM_COMMIT_AND_RESERVE: u32 = 0x3000;
        const MEM_RELEASE: u32 = 0x8000;
        const PAGE_READWRITE: u32 = 4;

        #[link(name = "kernel32")]
        unsafe extern "system" {
            fn VirtualAlloc(address: *const u8, size: usize, kind: u32, access: u32) -> *mut u8;
            fn VirtualFree(address: *mut u8, size: usize, kind: u32) -> i32;
        }

        fn map_pages(layout: Layout) -> *mut u8 {
            // SAFETY: a new region aliases nothing.
            unsafe { VirtualAlloc(ptr::null(), layout.size(), MEM_COMMIT_AND_RESERVE, PAGE_READWRITE) }
        }
    } else {
        fn map_pages(layout: Layout) -> *mut u8 {
            std::alloc::System.allocate_zeroed(layout).map_or(ptr::null_mut(), |block| block.as_ptr().cast())
        }
    }
}
