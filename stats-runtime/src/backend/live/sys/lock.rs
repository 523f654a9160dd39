//! A mutex that neither poisons nor deadlocks with its own thread. The library writes its files while it holds these locks,
//! so taking a lock also turns off `pthread_cancel` for the thread.

use core::cell::Cell;
use core::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

use super::cancellation::CancelState;

/// Every lock, in the order in which they may be nested.
#[derive(Clone, Copy)]
pub enum Rank {
    Writer,
    Trace,
    Threads,
}

std::thread_local! {
    /// A bit for each rank that this thread holds or waits for.
    pub(super) static HELD: Cell<u8> = const { Cell::new(0) };
    /// Whether this thread could be cancelled before it took its first lock.
    static CANCEL_STATE: Cell<CancelState> = const { Cell::new(CancelState::DISABLED) };
}

pub struct Lock<T> {
    mutex: Mutex<T>,
    bit: u8,
}

pub struct LockGuard<'a, T> {
    guard: MutexGuard<'a, T>,
    // Dropped after `guard`, so that there is no moment at which the lock is held but not marked.
    _mark: Mark,
}

struct Mark(u8);

impl Mark {
    /// `None` if this thread has the mark already.
    #[inline(never)]
    fn new(bit: u8) -> Option<Self> {
        let held = HELD.replace(HELD.get() | bit);
        if held == 0 {
            CANCEL_STATE.set(CancelState::DISABLED.set());
        }
        (held & bit == 0).then(|| Self(bit))
    }
}

impl Drop for Mark {
    #[inline(never)]
    fn drop(&mut self) {
        if HELD.get() == self.0 {
            CANCEL_STATE.get().set();
        }
        HELD.set(HELD.get() & !self.0);
    }
}

impl<T> Lock<T> {
    pub const fn new(rank: Rank, value: T) -> Self {
        Self { mutex: Mutex::new(value), bit: 1 << rank as u8 }
    }

    /// `None` if this thread holds the lock already: a signal handler or an allocator has interrupted it. On
    /// Windows, also if the end of the process has stopped the thread that holds it.
    pub fn lock(&self) -> Option<LockGuard<'_, T>> {
        let mark = Mark::new(self.bit)?;
        let guard = match self.mutex.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) if super::is_last_thread() => return None,
            Err(TryLockError::WouldBlock) => {
                super::keeping_errno(|| self.mutex.lock().unwrap_or_else(PoisonError::into_inner))
            }
        };
        Some(LockGuard { guard, _mark: mark })
    }

    pub fn try_lock(&self) -> Option<LockGuard<'_, T>> {
        let mark = Mark::new(self.bit)?;
        Some(LockGuard { guard: self.mutex.try_lock().ok()?, _mark: mark })
    }
}

impl<T> Deref for LockGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for LockGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}
