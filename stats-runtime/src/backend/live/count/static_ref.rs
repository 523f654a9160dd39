//! A reference that threads share without a lock.

#![allow(unsafe_code)]

use core::ptr;

use super::atomic::AtomicPtr;
use super::atomic::Ordering::{AcqRel, Acquire, Release};

/// An atomic `Option<&'static T>`. Zero bytes are an empty one.
pub struct StaticRef<T>(AtomicPtr<T>);

impl<T: Sync> StaticRef<T> {
    pub const fn empty() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline]
    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: it is null, or was made from a `&'static T`.
        unsafe { self.0.load(Acquire).as_ref() }
    }

    #[inline]
    pub fn set(&self, value: Option<&'static T>) {
        self.0.store(pointer(value), Release);
    }

    /// False, with nothing changed, if it no longer holds `old`.
    #[inline]
    pub fn replace(&self, old: Option<&'static T>, new: &'static T) -> bool {
        self.0.compare_exchange(pointer(old), pointer(Some(new)), AcqRel, Acquire).is_ok()
    }

    /// Fills it if it is empty. Of threads that race, each may make a value, and all get the winner's.
    #[inline]
    pub fn get_or_fill(&self, make: impl FnOnce() -> Option<&'static T>) -> Option<&'static T> {
        self.get().or_else(|| {
            self.replace(None, make()?);
            self.get()
        })
    }

    /// As `get_or_fill`, but a value that loses the race is freed.
    #[cfg(feature = "std")]
    pub fn fill_from(&self, value: std::boxed::Box<T>) -> Option<&'static T> {
        let value = std::boxed::Box::into_raw(value);
        if self.0.compare_exchange(ptr::null_mut(), value, AcqRel, Acquire).is_err() {
            // SAFETY: the pointer is from `into_raw` above. The exchange failed, so no other thread has seen it.
            drop(unsafe { std::boxed::Box::from_raw(value) });
        }
        self.get()
    }
}

#[inline]
fn pointer<T>(value: Option<&T>) -> *mut T {
    value.map_or(ptr::null(), ptr::from_ref).cast_mut()
}
