//! Per-thread slots, summed on read.
//!
//! On first use a statistic is given a *slot* number for each of its words. Each thread counts in a [`Table`] of
//! slots that only it adds to, so an update is a plain load and store. The [`Ledger`] lists the tables and keeps what
//! was moved out of them; a reader adds the two together, and never waits for a thread to flush.
//!
//! Zero is the encoding of "not touched yet", and a thread without a table, or a statistic without slots, is pointed
//! at memory that never rises above zero. So the hot path has one branch, on the slot's own value, and that branch
//! catches a new thread, a new statistic, a first touch and an overflow alike.
//!
//! Counting takes no lock and does not use the global allocator. The exceptions take the ledger's lock: a sum that
//! passes 63 bits, the highest possible rank, and a count in a thread that has already ended.

#![allow(unsafe_code)]

mod hot;
mod ledger;
mod local;
mod page;
mod sums;
mod table;

use core::ptr;

use super::host::Ordering::{AcqRel, Acquire, Relaxed, Release};
use super::host::{AtomicPtr, AtomicU32, AtomicUsize, Guard, HOT_WIDTH, Lock, WINDOW};
pub use hot::HotRow;
pub use ledger::{Ledger, Target};
pub use local::{Local, Tables};
use page::Chain;
pub use page::{Page, Zeroed};
pub use sums::{Entry, Sums};
pub use table::Table;

/// The most extremes that a statistic may have. They are its first words.
const MAX_EXTREMES: usize = 2;
/// The slots below this are never given out: statistics that have none are pointed here.
const FIRST_SLOT: usize = MAX_EXTREMES + HOT_WIDTH;

/// What all threads share. A `T` is whatever owns a slot.
pub struct Engine<T> {
    pub ledger: Lock<Ledger>,
    /// Tables that the ledger has not seen yet. A thread leaves its first here, since it may not wait for the lock.
    pub newcomers: AtomicPtr<Table>,
    /// How many slots have been given out.
    pub placed: AtomicUsize,
    pub owners: Page<Chain<Owners<T>>>,
}

/// The slots of one statistic.
pub struct Place {
    /// `first`, if the hot path can reach it. Otherwise what `parking` gives.
    pub(in super::super) hot: AtomicU32,
    /// 0 until first use.
    pub(in super::super) first: AtomicUsize,
}

impl Place {
    /// Where a statistic without slots is pointed: its extremes never read what another's sum has left negative.
    pub const fn parking(extremes: usize) -> u32 {
        (MAX_EXTREMES - extremes) as u32
    }

    #[inline]
    pub fn first(&self) -> Option<usize> {
        Some(self.first.load(Acquire)).filter(|first| *first != 0)
    }
}

pub struct Owners<T>([AtomicPtr<T>; WINDOW]);

// SAFETY: null pointers.
unsafe impl<T> Zeroed for Owners<T> {
    fn zeroed() -> Self {
        Self(core::array::from_fn(|_| AtomicPtr::new(ptr::null_mut())))
    }
}

impl<T: Sync> Engine<T> {
    /// The first of a statistic's `width` slots. `None` only if the system is out of memory.
    pub fn place(&self, place: &Place, width: usize, owner: &'static T) -> Option<usize> {
        if let Some(first) = place.first() {
            return Some(first);
        }
        // Threads that race each take their own slots, and all but one's stay unused: nobody waits.
        let first = FIRST_SLOT + self.placed.fetch_add(width, Relaxed);
        let owners = self.owners.get_or_map()?;
        for slot in first..first + width {
            owners.get_or_map(slot / WINDOW)?.0[slot % WINDOW].store(ptr::from_ref(owner).cast_mut(), Release);
        }
        if let Err(winner) = place.first.compare_exchange(0, first, AcqRel, Acquire) {
            return Some(winner);
        }
        if first <= WINDOW - HOT_WIDTH {
            place.hot.store(first as u32, Relaxed);
        }
        Some(first)
    }

    pub fn owner(&self, slot: usize) -> Option<&'static T>
    where
        T: 'static,
    {
        let owner = self.owners.get()?.get(slot / WINDOW)?.0[slot % WINDOW].load(Acquire);
        // SAFETY: it is null, or `place` made it from a `&'static T`.
        unsafe { owner.as_ref() }
    }

    /// `None` if this thread holds the lock already, which only a signal handler can find.
    pub fn lock(&self) -> Option<Guard<'_, Ledger>> {
        let mut ledger = self.ledger.lock()?;
        if !self.newcomers.load(Relaxed).is_null() {
            let mut next = self.newcomers.swap(ptr::null_mut(), Acquire);
            // SAFETY: `announce` made each link from a table, which is unmapped only after the ledger has listed it.
            while let Some(table) = unsafe { next.as_ref() } {
                next = table.next_newcomer().load(Relaxed);
                ledger.bind(table, Target::Totals);
            }
        }
        Some(ledger)
    }

    /// Makes a new table count toward the totals.
    fn announce(&self, table: &'static Table) {
        let _ = self.newcomers.fetch_update(Release, Relaxed, |next| {
            table.next_newcomer().store(next, Relaxed);
            Some(ptr::from_ref(table).cast_mut())
        });
    }
}
