//! What all threads share: the list of their tables, and the lock that a reader holds.

#![allow(unsafe_code)]

use core::iter;
use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};

use super::super::host::Ordering::{Acquire, Relaxed, Release};
use super::super::host::{Activity, AtomicPtr, Lock, LockGuard, keep_waiting, unmap};
use super::array::ones;
use super::hot::Numbering;
use super::layer::Layer;
use super::stack::Stack;
use super::thread_store::ThreadStore;
use super::totals::Totals;

const BUCKETS: usize = 32;

pub struct Engine {
    pub numbering: Numbering,
    pub threads: Lock<ThreadList>,
    /// Tables that the ledger does not list yet. A first count may be in a signal handler, and cannot wait for it.
    pub newcomers: AtomicPtr<ThreadStore>,
    pub totals: Totals,
}

/// Linked lists of tables, by a hash of the thread. Adding to them takes no memory.
pub struct ThreadList {
    buckets: [Option<&'static ThreadStore>; BUCKETS],
    /// A bit for each bucket that is not empty.
    filled: u32,
}

impl Engine {
    /// `None` if this thread holds the lock already, which only a signal handler can find.
    pub fn lock(&self) -> Option<LockGuard<'_, ThreadList>> {
        let mut threads = self.threads.lock()?;
        self.admit_newcomers(&mut threads);
        Some(threads)
    }

    pub fn admit_newcomers(&self, threads: &mut ThreadList) {
        if !self.newcomers.load(Relaxed).is_null() {
            let mut next = follow(self.newcomers.swap(ptr::null_mut(), Acquire));
            while let Some(store) = next {
                next = follow(store.next.load(Relaxed));
                threads.list(store);
            }
        }
    }

    pub(super) fn announce(&self, store: &'static ThreadStore) {
        let _ = self.newcomers.fetch_update(Release, Relaxed, |next| {
            store.next.store(next, Relaxed);
            Some(ptr::from_ref(store).cast_mut())
        });
    }
}

impl ThreadList {
    pub const fn new() -> Self {
        Self { buckets: [None; BUCKETS], filled: 0 }
    }

    fn list(&mut self, store: &'static ThreadStore) {
        let next = self.buckets[bucket(store.thread)].replace(store);
        self.filled |= 1 << bucket(store.thread);
        store.next.store(next.map_or(ptr::null(), ptr::from_ref).cast_mut(), Relaxed);
        // SAFETY: new tables are locked, and each is listed once.
        drop(unsafe { store.stack.assume_locked() });
    }

    /// The tables of a thread that has this name, or that had it and ended unseen.
    pub(super) fn find(&self, thread: usize) -> Option<&'static ThreadStore> {
        chain(self.buckets[bucket(thread)]).find(|store| store.thread == thread)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'static ThreadStore> {
        ones(self.filled.into()).flat_map(|bucket| chain(self.buckets[bucket]))
    }

    pub fn activities(&self) -> impl Iterator<Item = &Activity> {
        self.all().map(|store| &store.activity)
    }

    /// Keeps the counts of some tables, and frees them.
    ///
    /// # Safety
    ///
    /// They must be listed, and no thread may use them any more.
    pub(super) unsafe fn close(&mut self, store: NonNull<ThreadStore>, totals: &Totals) {
        // It takes a pointer, since memory must not be freed while a reference to it is the argument of a call.
        // SAFETY: listed tables are mapped, and this reference is not used after they are unmapped.
        let listed = unsafe { store.as_ref() };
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
            unmap(store.as_ptr(), words);
        }
    }

    fn unlist(&mut self, store: &ThreadStore) {
        let first = &mut self.buckets[bucket(store.thread)];
        match chain(*first).find(|earlier| ptr::eq(earlier.next.load(Relaxed), store)) {
            Some(earlier) => earlier.next.store(store.next.load(Relaxed), Relaxed),
            None => *first = chain(*first).nth(1),
        }
        self.filled &= !(u32::from(first.is_none()) << bucket(store.thread));
    }
}

/// The ledger, while no thread drains. So no count is on its way from one place to another.
pub struct Paused<'a> {
    pub(super) engine: &'a Engine,
    threads: LockGuard<'a, ThreadList>,
    /// How many of the listed tables it has locked.
    locked: usize,
}

impl<'a> Paused<'a> {
    /// `None` if a lock is out of reach.
    pub(super) fn new(engine: &'a Engine) -> Option<Self> {
        let mut paused = Self { engine, threads: engine.lock()?, locked: 0 };
        for store in paused.threads.all() {
            let mut waits = 0;
            while store.stack.try_lock().map(mem::forget).is_none() {
                keep_waiting(waits).then_some(())?;
                waits += 1;
            }
            paused.locked += 1;
        }
        Some(paused)
    }

    /// Visits each thread's tables.
    pub(super) fn each_thread(&self, visit: &mut dyn FnMut(&ThreadStore, &Stack)) {
        for store in self.threads.all() {
            // SAFETY: the pause holds every lock, and keeps it.
            visit(store, &ManuallyDrop::new(unsafe { store.stack.assume_locked() }));
        }
    }
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` locked these, and the list has not changed.
        self.threads.all().take(self.locked).for_each(|store| drop(unsafe { store.stack.assume_locked() }));
    }
}

fn bucket(thread: usize) -> usize {
    // The high bits of a product are the well-mixed ones.
    ((thread as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize % BUCKETS
}

fn chain(first: Option<&'static ThreadStore>) -> impl Iterator<Item = &'static ThreadStore> {
    iter::successors(first, |store| follow(store.next.load(Relaxed)))
}

fn follow(link: *mut ThreadStore) -> Option<&'static ThreadStore> {
    // SAFETY: a link is null or leads to tables, which are unmapped only under the ledger's lock. Its callers hold that.
    unsafe { link.as_ref() }
}
