//! Each thread counts in memory of its own, and a reader adds the threads up.
//!
//! A statistic is a row of words, and each word has a *slot*: a number that is the same on every thread. A *table* is
//! an array with a value for each slot. Only one thread adds to it, so an update is a plain load and store.
//!
//! ```text
//!   NUM_FOLDED.inc()      window[NUM_FOLDED's slot] -= 1
//!                            |
//!   each thread:             +--> own table <------ drained ------+      outside any scope
//!                            +--> scoped table -------------------+      inside one
//!                                      |  drained when the thread enters another scope
//!                                      v
//!   each scope:                     account --> its parent's account --> ...
//!
//!   the process:             ledger: lists every thread's tables, and keeps the sums of threads that ended
//! ```
//!
//! The *window* is a thread-local pointer to the table in use, so entering a scope only moves it. A scope's value is
//! its *account*, plus the scoped tables that have not been drained into it yet. The totals are the *ledger*'s sums,
//! plus all tables. So a reader never waits for a thread to flush: it only keeps threads from draining while it adds.
//!
//! A value of zero means that the slot is untouched, and the window of a thread with no table shows only zeros. So the
//! hot path has one test, of the slot's own value, which catches a new thread, a first touch and an overflow alike.
//!
//! An update takes no lock, unless its value does not fit in a table. Nothing here uses the global allocator, which
//! may itself be counting. All that comes from outside is in `host`, so that loom can stand in for it.

#![allow(unsafe_code)]

mod account;
mod hot;
mod ledger;
mod local;
mod slots;
mod sums;
mod table;
mod tables;

use core::ptr;

pub use self::account::{Account, Handle, Hold, Target};
pub use self::hot::HotRow;
pub use self::ledger::Ledger;
pub use self::local::Local;
pub use self::slots::{Numbering, Slots};
pub use self::sums::{Entry, Sums};
use self::tables::Tables;
use super::host::Ordering::{Acquire, Relaxed, Release};
use super::host::{AtomicPtr, Guard, Lock};

/// What all threads share.
pub struct Engine {
    pub numbering: Numbering,
    pub ledger: Lock<Ledger>,
    /// Tables that the ledger does not list yet. A first count may be in a signal handler, and cannot wait for it.
    pub newcomers: AtomicPtr<Tables>,
}

impl Engine {
    /// `None` if this thread holds the lock already, which only a signal handler can find.
    pub fn lock(&self) -> Option<Guard<'_, Ledger>> {
        let mut ledger = self.ledger.lock()?;
        self.admit_newcomers(&mut ledger);
        Some(ledger)
    }

    pub fn admit_newcomers(&self, ledger: &mut Ledger) {
        if !self.newcomers.load(Relaxed).is_null() {
            let mut next = self.newcomers.swap(ptr::null_mut(), Acquire);
            // SAFETY: `announce` made each link from tables, which are unmapped only after the ledger has listed them.
            while let Some(tables) = unsafe { next.as_ref() } {
                next = tables.next.load(Relaxed);
                ledger.list(tables);
            }
        }
    }

    fn announce(&self, tables: &'static Tables) {
        let _ = self.newcomers.fetch_update(Release, Relaxed, |next| {
            tables.next.store(next, Relaxed);
            Some(ptr::from_ref(tables).cast_mut())
        });
    }
}
