//! All that one thread counts in.

use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::ptr;

use super::super::host::Ordering::{Acquire, Relaxed, Release};
use super::super::host::{AtomicBool, AtomicPtr, Calls, map, unmap};
use super::account::Hold;
use super::sums::Sums;
use super::table::Table;

pub struct Tables {
    /// The system's name for the thread. No other living thread has it.
    pub thread: usize,
    /// In the ledger's list, or among the newcomers.
    pub next: AtomicPtr<Tables>,
    /// For updates outside any scope, and for what is drained from `scoped`.
    pub own: Table,
    pub scoped: Table,
    /// The timers that are running. Only the thread itself uses it.
    pub calls: Calls,
    /// Held by the thread while it drains, or by a reader. It starts held, so the first drain must go to the ledger.
    is_locked: AtomicBool,
    notes: UnsafeCell<Notes>,
    words: usize,
}

/// What the lock guards.
pub struct Notes {
    /// The scope that `scoped` counts toward. It stays so after the thread leaves, so coming back costs no drain.
    pub scope: Option<Hold>,
    /// What counts toward the totals and does not fit in `own`.
    pub overflow: Sums,
    /// Room for the entries of one drain.
    drained: Sums,
}

// SAFETY: `notes` is used only under the lock, and `calls` only by one thread at a time.
unsafe impl Sync for Tables {}

impl Tables {
    /// `None` if the system is out of memory.
    pub fn map(length: usize, thread: usize) -> Option<&'static Self> {
        map(2 * Table::words(length), |words| {
            let (own, scoped) = words.split_at(Table::words(length));
            Self {
                thread,
                next: AtomicPtr::new(ptr::null_mut()),
                own: Table::new(own, length),
                scoped: Table::new(scoped, length),
                calls: Calls::default(),
                is_locked: AtomicBool::new(true),
                notes: UnsafeCell::new(Notes { scope: None, overflow: Sums::new(), drained: Sums::new() }),
                words: words.len(),
            }
        })
    }

    /// # Safety
    ///
    /// Nothing may use them afterwards.
    pub unsafe fn unmap(tables: *const Self) {
        // SAFETY: all tables come from `map`.
        unsafe { unmap(tables, (*tables).words) };
    }

    #[inline]
    pub fn try_lock(&self) -> Option<Locked<'_>> {
        self.is_locked.compare_exchange(false, true, Acquire, Relaxed).ok().map(|_| Locked(self))
    }

    /// # Safety
    ///
    /// The caller must hold the lock, through no other guard.
    pub unsafe fn assume_locked(&self) -> Locked<'_> {
        Locked(self)
    }
}

pub struct Locked<'a>(&'a Tables);

impl Locked<'_> {
    /// Empties the scoped table into its scope and the totals. No thread may be counting in it, or in the own one.
    pub fn drain(&mut self) {
        let Tables { own, scoped, .. } = self.0;
        let Notes { scope: Some(scope), overflow, drained } = &mut **self else { return };
        let matters = scope.matters();
        scoped.drain(|entry| {
            if scope.reaches_totals && !own.slot(entry.slot).is_some_and(|slot| slot.absorb(entry)) {
                overflow.absorb(&[entry]);
            }
            if matters {
                drained.push(entry);
            }
        });
        if matters {
            scope.post(drained);
            drained.clear();
        }
    }
}

impl Deref for Locked<'_> {
    type Target = Notes;

    #[inline]
    fn deref(&self) -> &Notes {
        // SAFETY: this guard holds the lock.
        unsafe { &*self.0.notes.get() }
    }
}

impl DerefMut for Locked<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Notes {
        // SAFETY: this guard holds the lock.
        unsafe { &mut *self.0.notes.get() }
    }
}

impl Drop for Locked<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.is_locked.store(false, Release);
    }
}
