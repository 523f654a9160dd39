//! A thread's store from start to end: mapping it at the first count, freeing it at the thread's end, and after a fork.

#![allow(unsafe_code)]

use core::ptr::{self, NonNull};

use super::super::host::Ordering::Relaxed;
use super::super::host::{LockGuard, SLOTS_ARE_KNOWN_AT_START};
use super::local::Local;
use super::scope_node::Target;
use super::sums::Sums;
use super::thread_list::{Engine, ThreadList};
use super::thread_store::ThreadStore;

impl Local {
    #[inline]
    pub fn lacks_store(&self) -> bool {
        self.store.get().is_none() && !self.has_ended.get()
    }

    /// Gives this thread a store, without waiting or using an allocator. If the system is out of memory, the thread
    /// goes on without one.
    ///
    /// A thread whose first count comes after its last destructor cannot free its store. That store stays listed, so no
    /// count is lost. The next thread with the same id takes it over, so such stores do not pile up.
    pub fn find_store(&self, engine: &Engine, thread: usize) {
        let inherited = engine.threads.try_lock().and_then(|mut threads| {
            engine.admit_newcomers(&mut threads);
            threads.find(thread)
        });
        // The first thread may count before start-up has given all statistics their slots. So its tables are roomy:
        // they have space for statistics that are yet to come.
        let is_roomy = !SLOTS_ARE_KNOWN_AT_START || !engine.numbering.has_sized_a_table();
        let map = |is_roomy| ThreadStore::map(engine.numbering.table_length(is_roomy), thread);
        let new = || {
            let roomy = if is_roomy { map(true) } else { None };
            let store = roomy.or_else(|| map(false))?;
            engine.announce(store);
            Some(store)
        };
        self.store.set(inherited.or_else(new));
        // If the thread is in a scope already, that scope gets a layer only when it is next entered.
        self.aim(self.target.get(), self.layer_of_totals().filter(|_| matches!(self.target.get(), Target::Totals)));
    }

    /// Saves this thread's counts, and frees its store.
    ///
    /// The store is looked up by the thread's id. On macOS, `self` is by now a fresh thread-local, which has no store.
    pub fn end(&self, engine: &Engine, mut threads: LockGuard<'_, ThreadList>, thread: usize) {
        if let Target::Scope(scope) = self.with_target(|target| target.map(|scope| scope.share())) {
            self.kept.set(Some(scope));
        }
        self.has_ended.set(true);
        self.store.set(None);
        for bound in &self.bound {
            bound.set(None);
        }
        self.aim(self.target.get(), None);
        while let Some(store) = threads.find(thread).map(NonNull::from) {
            // SAFETY: `find` returns a listed store. Only this thread could use it, and it has just cleared its
            // pointers to it.
            unsafe { threads.close(store, &engine.totals) };
        }
    }

    /// For the child of a fork, in which no other thread exists. Scopes keep their values, the totals start from
    /// nothing, and every slot is untouched.
    pub fn restart_alone(&self, engine: &Engine) {
        self.busy(|| {
            let mut threads = engine.lock()?;
            let is_another = |store: &&ThreadStore| self.store.get().is_none_or(|ours| !ptr::eq(ours, *store));
            while let Some(store) = { threads.all().find(is_another).map(NonNull::from) } {
                // SAFETY: `all` returns listed stores, and this one's thread does not exist in the child.
                unsafe { threads.close(store, &engine.totals) };
            }
            if let Some(store) = self.store.get() {
                store.stack.try_lock()?.clear(&store.base, &engine.totals);
                store.base.clear();
            }
            *engine.totals.sums.lock() = Sums::new();
            engine.totals.round.fetch_add(1, Relaxed);
            Some(())
        });
    }
}
