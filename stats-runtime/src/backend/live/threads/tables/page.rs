//! Zeroed memory that is mapped on first use, without a lock.

use core::ptr;

use super::super::host::Ordering::{AcqRel, Acquire};
use super::super::host::{AtomicPtr, map_zeroed, unmap};

/// A type that starts as zero bytes.
///
/// # Safety
///
/// Zero bytes must be a valid value, equal to `zeroed()`.
pub unsafe trait Zeroed {
    /// The same value, for a host whose atomics are not plain memory.
    #[allow(dead_code, reason = "only the loom models' host calls it")]
    fn zeroed() -> Self;
}

/// Maps a `T`, which lives until it is passed to `unmap`. `None` if the system is out of memory.
pub fn map<'a, T: Zeroed>() -> Option<&'a T> {
    // SAFETY: zero bytes are a valid `T`, and the result is null or points to one.
    unsafe { map_zeroed::<T>().as_ref() }
}

/// A `T` that is mapped when it is first needed.
pub struct Page<T>(pub(in super::super) AtomicPtr<T>);

impl<T: Zeroed> Page<T> {
    pub fn get(&self) -> Option<&T> {
        // SAFETY: it is null, or from `map`, and then it lives as long as `self`.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    pub fn get_or_map(&self) -> Option<&T> {
        self.get().or_else(|| {
            let mapped = ptr::from_ref(map::<T>()?).cast_mut();
            if self.0.compare_exchange(ptr::null_mut(), mapped, AcqRel, Acquire).is_err() {
                // SAFETY: it was never shared.
                unsafe { unmap(mapped) };
            }
            self.get()
        })
    }
}

/// As many `T` as are needed. They never move, so readers need not stop writers.
#[repr(C)]
pub struct Chain<T> {
    next: Page<Chain<T>>,
    pub first: T,
}

// SAFETY: a null pointer and a zeroed `T`.
unsafe impl<T: Zeroed> Zeroed for Chain<T> {
    fn zeroed() -> Self {
        Self { next: Page(AtomicPtr::new(ptr::null_mut())), first: T::zeroed() }
    }
}

impl<T: Zeroed> Chain<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        core::iter::successors(Some(self), |link| link.next.get()).map(|link| &link.first)
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        (0..index).try_fold(self, |link, _| link.next.get()).map(|link| &link.first)
    }

    pub fn get_or_map(&self, index: usize) -> Option<&T> {
        (0..index).try_fold(self, |link, _| link.next.get_or_map()).map(|link| &link.first)
    }

    /// # Safety
    ///
    /// `chain` must come from `map`, and nothing may use it afterwards.
    pub unsafe fn unmap(chain: *const Self) {
        let mut link = chain.cast_mut();
        while !link.is_null() {
            // SAFETY: each link is from `map`, and only its predecessor refers to it.
            unsafe {
                let next = (*link).next.0.load(Acquire);
                unmap(link);
                link = next;
            }
        }
    }
}
