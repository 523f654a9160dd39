//! A mutex that neither poisons, nor deadlocks with its own thread, nor stays locked in the child of a fork.

use core::cell::{Cell, UnsafeCell};
use core::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Every lock, in the order in which they may be nested.
#[derive(Clone, Copy)]
pub enum Rank {
    Remarks,
    Report,
    Attempts,
    Trace,
    Ledger,
}

std::thread_local! {
    /// A bit for each rank that this thread holds or waits for, and another for each that it holds across a fork.
    static HELD: Cell<u16> = const { Cell::new(0) };
}

/// For a signal handler, which must not stop a thread that a report would wait for.
#[cfg(unix)]
pub fn holds_a_lock() -> bool {
    HELD.get() != 0
}

pub struct Lock<T: 'static> {
    mutex: Mutex<T>,
    bit: u16,
    across_fork: UnsafeCell<Option<Guard<'static, T>>>,
}

// SAFETY: only the thread that holds the mutex touches `across_fork`, and that thread also takes the guard back.
unsafe impl<T: Send> Sync for Lock<T> {}

pub struct Guard<'a, T> {
    guard: MutexGuard<'a, T>,
    // Dropped after `guard`, so that there is no moment at which the lock is held but not marked.
    _mark: Mark,
}

struct Mark(u16);

impl Drop for Mark {
    fn drop(&mut self) {
        HELD.set(HELD.get() & !self.0);
    }
}

impl<T> Lock<T> {
    pub const fn new(rank: Rank, value: T) -> Self {
        Self { mutex: Mutex::new(value), bit: 1 << rank as u8, across_fork: UnsafeCell::new(None) }
    }

    /// `None` if this thread holds the lock already: a signal handler or an allocator has interrupted it. On
    /// Windows, also if the end of the process has stopped the thread that holds it.
    pub fn lock(&self) -> Option<Guard<'_, T>> {
        let mark = self.mark()?;
        if super::is_last_thread() && matches!(self.mutex.try_lock(), Err(std::sync::TryLockError::WouldBlock)) {
            return None;
        }
        let wait = |busy| {
            drop(busy);
            super::keeping_errno(|| self.mutex.lock().unwrap_or_else(PoisonError::into_inner))
        };
        Some(Guard { guard: self.mutex.try_lock().unwrap_or_else(wait), _mark: mark })
    }

    pub fn try_lock(&self) -> Option<Guard<'_, T>> {
        let mark = self.mark()?;
        Some(Guard { guard: self.mutex.try_lock().ok()?, _mark: mark })
    }

    fn mark(&self) -> Option<Mark> {
        (HELD.replace(HELD.get() | self.bit) & self.bit == 0).then(|| Mark(self.bit))
    }

    pub fn hold_for_fork(&'static self) {
        self.hold_for_fork_if(|_| true);
    }

    pub fn hold_for_fork_if(&'static self, prepare: impl FnOnce(&mut T) -> bool) {
        if let Some(guard) = self.lock().and_then(|mut guard| prepare(&mut guard).then_some(guard)) {
            // SAFETY: this thread holds the mutex.
            unsafe { *self.across_fork.get() = Some(guard) };
            HELD.set(HELD.get() | self.fork_bit());
        }
    }

    /// The lock is free once the result is dropped.
    pub fn release_after_fork(&self) -> Option<Guard<'static, T>> {
        let is_held = HELD.replace(HELD.get() & !self.fork_bit()) & self.fork_bit() != 0;
        // SAFETY: the bit says that this thread holds the mutex, through the guard that is taken here.
        is_held.then(|| unsafe { (*self.across_fork.get()).take() })?
    }

    fn fork_bit(&self) -> u16 {
        self.bit << 8
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}
