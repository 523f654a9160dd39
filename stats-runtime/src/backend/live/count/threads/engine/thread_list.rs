//! What all threads share: the list of their stores, and the pause during which a reader adds them up.

#![allow(unsafe_code)]

use core::iter;
use core::mem::{self, ManuallyDrop};
use core::ptr::{self, NonNull};

use super::super::host::Ordering::{Acquire, Relaxed, Release};
use super::super::host::{AtomicPtr, Lock, LockGuard, ThreadAttachment, keep_waiting, unmap};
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
    /// A lock-free list of the stores that are not in `threads` yet. A thread's first count may be in a signal handler,
    /// which cannot wait for a lock. Whoever next locks `threads` moves them there.
    pub newcomers: AtomicPtr<ThreadStore>,
    pub totals: Totals,
}

/// Every thread's store, in a hash table keyed by the thread's id. The stores link to each other, so adding one
/// allocates nothing.
pub struct ThreadList {
    buckets: [Option<&'static ThreadStore>; BUCKETS],
    /// A bit for each bucket that is not empty.
    filled: u32,
}

impl Engine {
    /// Locks the list of threads. `None` if this thread holds the lock already, as when a signal handler has
    /// interrupted it.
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

    /// Adds a new store to the newcomers, without waiting.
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
        // SAFETY: `ThreadStore::map` makes the stack locked, with no guard. Each store is listed only once, so that
        // lock is released only once.
        drop(unsafe { store.stack.assume_locked() });
    }

    /// The store of the thread with this id. It may be that of an earlier thread, which ended without freeing it.
    pub(super) fn find(&self, thread: usize) -> Option<&'static ThreadStore> {
        chain(self.buckets[bucket(thread)]).find(|store| store.thread == thread)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'static ThreadStore> {
        ones(self.filled.into()).flat_map(|bucket| chain(self.buckets[bucket]))
    }

    pub fn attachments(&self) -> impl Iterator<Item = &ThreadAttachment> {
        self.all().map(|store| &store.attachment)
    }

    /// Moves a store's counts to its scopes and the totals, and unmaps it.
    ///
    /// # Safety
    ///
    /// The store must be in this list, and no thread may use it any more.
    pub(super) unsafe fn close(&mut self, store: NonNull<ThreadStore>, totals: &Totals) {
        // The argument is a pointer, since Rust assumes that a reference argument stays valid until the function
        // returns, and this function frees the memory.
        //
        // SAFETY: the caller promises that the store is listed, so it is mapped. This reference is not used after the
        // unmapping below.
        let listed = unsafe { store.as_ref() };
        self.unlist(listed);
        // SAFETY: the caller promises that no thread uses the store, and a reader needs the thread list, which we
        // hold. So no other guard of this lock is in use.
        let mut stack = unsafe { listed.stack.assume_locked() };
        stack.release(1, &listed.base, totals);
        listed.base.add_to(&mut totals.sums.lock());
        let layers = stack.take_layers();
        let words = Layer::words(listed.length);
        drop(stack);
        // SAFETY: `ThreadStore::map` and `Stack::bind` mapped these with this many words. The store is unlisted and its
        // layers are released, so nothing refers to them.
        unsafe {
            for layer in layers.into_iter().flatten() {
                unmap(layer.as_ptr(), words);
            }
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

/// Holds the lock of the thread list and of every thread's stack. Threads go on counting, but none can move
/// counts out of its tables, so a reader cannot miss a count or see it twice.
pub struct Paused<'a> {
    pub(super) engine: &'a Engine,
    threads: LockGuard<'a, ThreadList>,
    /// How many of the listed stores have been locked so far.
    locked: usize,
}

impl<'a> Paused<'a> {
    /// `None` if a lock can never be had: this thread holds it already, or its holder has been stopped.
    pub(super) fn new(engine: &'a Engine) -> Option<Self> {
        let mut paused = Self { engine, threads: engine.lock()?, locked: 0 };
        for store in paused.threads.all() {
            let mut waits = 0;
            while store.stack.try_lock().map(mem::forget).is_none() {
                if !keep_waiting(waits) {
                    return None;
                }
                waits += 1;
            }
            paused.locked += 1;
        }
        Some(paused)
    }

    /// Visits each thread's store and its stack of layers.
    pub(super) fn each_thread(&self, visit: &mut dyn FnMut(&ThreadStore, &Stack)) {
        for store in self.threads.all() {
            // SAFETY: `new` locked every stack and forgot the guards. `ManuallyDrop` leaves this one locked.
            visit(store, &ManuallyDrop::new(unsafe { store.stack.assume_locked() }));
        }
    }
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        // Every read comes here, and `for_each` takes fewer instructions than a `for` loop over this iterator.
        self.threads.all().take(self.locked).for_each(|store| {
            // SAFETY: `new` locked this stack and forgot the guard. The list has been locked since, so its order holds.
            drop(unsafe { store.stack.assume_locked() });
        });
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
    // SAFETY: a link is null or points to a store. Stores are unmapped only under the thread list's lock, which every
    // caller in this file holds.
    unsafe { link.as_ref() }
}
