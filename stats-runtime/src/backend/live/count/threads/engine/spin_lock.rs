//! A lock that takes one atomic instruction, where a mutex takes two. On macOS, `std`'s would also allocate.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use super::super::host::Ordering::{Acquire, Relaxed, Release};
use super::super::host::{AtomicBool, keep_waiting};

pub struct SpinLock<T> {
    pub(in super::super) is_locked: AtomicBool,
    pub(in super::super) value: UnsafeCell<T>,
}

// SAFETY: only a `Locked` gives access to the value, and at most one exists at a time.
unsafe impl<T: Send> Sync for SpinLock<T> {}

/// Nothing that holds one can panic.
impl<T> core::panic::RefUnwindSafe for SpinLock<T> {}

/// The guard of a [`SpinLock`]. The `PhantomData` makes it `Sync` only if `&mut T` is.
pub struct Locked<'a, T>(&'a SpinLock<T>, PhantomData<&'a mut T>);

impl<T> SpinLock<T> {
    pub fn new(value: T, is_locked: bool) -> Self {
        Self { is_locked: AtomicBool::new(is_locked), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub fn try_lock(&self) -> Option<Locked<'_, T>> {
        self.is_locked.compare_exchange(false, true, Acquire, Relaxed).ok().map(|_| Locked(self, PhantomData))
    }

    /// Spins until it has the lock. Use it only for a lock that is held briefly, under another of the engine's locks.
    #[inline]
    pub fn lock(&self) -> Locked<'_, T> {
        self.try_lock().unwrap_or_else(|| self.wait())
    }

    #[cold]
    fn wait(&self) -> Locked<'_, T> {
        let mut waits = 0_u32;
        loop {
            keep_waiting(waits);
            waits = waits.saturating_add(1);
            if let Some(locked) = self.try_lock() {
                return locked;
            }
        }
    }

    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }

    /// # Safety
    ///
    /// The caller must hold the lock, through no other guard.
    #[inline]
    pub unsafe fn assume_locked(&self) -> Locked<'_, T> {
        Locked(self, PhantomData)
    }
}

impl<T> Deref for Locked<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: this guard holds the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Locked<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this guard holds the lock.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Locked<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.is_locked.store(false, Release);
    }
}
