//! What all threads share: the list of their tables, and the lock that a reader holds.

#![allow(unsafe_code)]

use core::iter;
use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};

use super::super::host::Ordering::{Acquire, Relaxed, Release};
use super::super::host::{Activity, AtomicPtr, Guard, Lock, keep_waiting, unmap};
use super::array::ones;
use super::hot::Numbering;
use super::layer::Layer;
use super::stack::Stack;
use super::tables::Tables;
use super::totals::Totals;

const BUCKETS: usize = 32;

pub struct Engine {
    pub numbering: Numbering,
    pub ledger: Lock<Ledger>,
    /// Tables that the ledger does not list yet. A first count may be in a signal handler, and cannot wait for it.
    pub newcomers: AtomicPtr<Tables>,
    pub totals: Totals,
}

/// Linked lists of tables, by a hash of the thread. Adding to them takes no memory.
pub struct Ledger {
    buckets: [Option<&'static Tables>; BUCKETS],
    /// A bit for each bucket that is not empty.
    filled: u32,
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
            let mut next = follow(self.newcomers.swap(ptr::null_mut(), Acquire));
            while let Some(tables) = next {
                next = follow(tables.next.load(Relaxed));
                ledger.list(tables);
            }
        }
    }

    pub(super) fn announce(&self, tables: &'static Tables) {
        let _ = self.newcomers.fetch_update(Release, Relaxed, |next| {
            tables.next.store(next, Relaxed);
            Some(ptr::from_ref(tables).cast_mut())
        });
    }
}

impl Ledger {
    pub const fn new() -> Self {
        Self { buckets: [None; BUCKETS], filled: 0 }
    }

    fn list(&mut self, tables: &'static Tables) {
        let next = self.buckets[bucket(tables.thread)].replace(tables);
        self.filled |= 1 << bucket(tables.thread);
        tables.next.store(next.map_or(ptr::null(), ptr::from_ref).cast_mut(), Relaxed);
        // SAFETY: new tables are locked, and each is listed once.
        drop(unsafe { tables.stack.assume_locked() });
    }

    /// The tables of a thread that has this name, or that had it and ended unseen.
    pub(super) fn find(&self, thread: usize) -> Option<&'static Tables> {
        chain(self.buckets[bucket(thread)]).find(|tables| tables.thread == thread)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'static Tables> {
        ones(self.filled.into()).flat_map(|bucket| chain(self.buckets[bucket]))
    }

    pub fn activities(&self) -> impl Iterator<Item = &Activity> {
        self.all().map(|tables| &tables.activity)
    }

    /// Keeps the counts of some tables, and frees them.
    ///
    /// # Safety
    ///
    /// They must be listed, and no thread may use them any more.
    pub(super) unsafe fn close(&mut self, tables: NonNull<Tables>, totals: &Totals) {
        // It takes a pointer, since memory must not be freed while a reference to it is the argument of a call.
        // SAFETY: listed tables are mapped, and this reference is not used after they are unmapped.
        let listed = unsafe { tables.as_ref() };
        self.unlist(listed);
        // SAFETY: no thread uses them, and a reader would need the ledger, so no one else can hold their lock.
        let mut stack = unsafe { listed.stack.assume_locked() };
        stack.release(1, &listed.base, totals);
        listed.base.add_to(&mut totals.sums.lock());
        let (layers, words) = (stack.take_layers(), Layer::words(listed.length));
        drop(stack);
        // SAFETY: they and their layers come from `map`, with this many words, and nothing refers to them now.
        unsafe {
            layers.into_iter().flatten().for_each(|layer| unmap(layer.as_ptr(), words));
            unmap(tables.as_ptr(), words);
        }
    }

    fn unlist(&mut self, tables: &Tables) {
        let first = &mut self.buckets[bucket(tables.thread)];
        match chain(*first).find(|earlier| ptr::eq(earlier.next.load(Relaxed), tables)) {
            Some(earlier) => earlier.next.store(tables.next.load(Relaxed), Relaxed),
            None => *first = chain(*first).nth(1),
        }
        self.filled &= !(u32::from(first.is_none()) << bucket(tables.thread));
    }
}

/// The ledger, while no thread drains. So no count is on its way from one place to another.
pub struct Paused<'a> {
    pub(super) engine: &'a Engine,
    ledger: Guard<'a, Ledger>,
    /// How many of the listed tables it has locked.
    locked: usize,
}

impl<'a> Paused<'a> {
    /// `None` if a lock is out of reach.
    pub(super) fn new(engine: &'a Engine) -> Option<Self> {
        let mut paused = Self { engine, ledger: engine.lock()?, locked: 0 };
        for tables in paused.ledger.all() {
            let mut waits = 0;
            while tables.stack.try_lock().map(mem::forget).is_none() {
                keep_waiting(waits).then_some(())?;
                waits += 1;
            }
            paused.locked += 1;
        }
        Some(paused)
    }

    /// Visits each thread's tables.
    pub(super) fn each_thread(&self, visit: &mut dyn FnMut(&Tables, &Stack)) {
        for tables in self.ledger.all() {
            // SAFETY: the pause holds every lock, and keeps it.
            visit(tables, &ManuallyDrop::new(unsafe { tables.stack.assume_locked() }));
        }
    }
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` locked these, and the list has not changed.
        self.ledger.all().take(self.locked).for_each(|tables| drop(unsafe { tables.stack.assume_locked() }));
    }
}

fn bucket(thread: usize) -> usize {
    // The high bits of a product are the well-mixed ones.
    ((thread as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize % BUCKETS
}

fn chain(first: Option<&'static Tables>) -> impl Iterator<Item = &'static Tables> {
    iter::successors(first, |tables| follow(tables.next.load(Relaxed)))
}

fn follow(link: *mut Tables) -> Option<&'static Tables> {
    // SAFETY: a link is null or leads to tables, which are unmapped only under the ledger's lock. Its callers hold that.
    unsafe { link.as_ref() }
}
