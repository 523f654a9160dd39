//! One thread's side: where its window points, and the cold path.

#![allow(unsafe_code)]

use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::compiler_fence;

use super::super::host::Ordering::Relaxed;
use super::super::host::{
    Activity, DEPTHS, LockGuard, OpeningLine, SLOTS_ARE_KNOWN_AT_START, Window, note_dropped_count,
};
use super::layer::Layer;
use super::scope_node::{Hold, ScopeNode, Target};
use super::stack::Stack;
use super::sums::{SlotKind, SlotValue, Sums};
use super::table::SlotTable;
use super::thread_list::{Engine, Paused, ThreadList};
use super::thread_store::ThreadStore;

/// A thread's state. It has no destructor, so it works all through a thread's life.
pub struct Local {
    pub window: Window,
    /// The target's layer, if it has one.
    layer: Cell<Option<&'static Layer>>,
    /// The table that the window shows.
    table: Cell<Option<&'static SlotTable>>,
    /// A scope here is kept alive by its layer, or if it has none, by `kept`.
    target: Cell<Target<NonNull<ScopeNode>>>,
    kept: ManuallyDrop<Cell<Option<Hold>>>,
    /// How many scopes the thread has entered. Scopes past `DEPTHS` take turns in the last layer.
    depth: Cell<usize>,
    store: Cell<Option<&'static ThreadStore>>,
    /// Each depth's scope and layer, where the thread can see them without a lock. Depth 0 has none.
    bound: [Cell<Option<Binding>>; DEPTHS + 1],
    muting: Cell<Muting>,
    /// The thread holds a lock in its tables, which a signal handler must not wait for.
    is_busy: Cell<bool>,
    /// The thread's tables are gone, but its other destructors may still count.
    has_ended: Cell<bool>,
}

type Binding = (NonNull<ScopeNode>, &'static Layer);

/// Which updates count nowhere, because the thread is doing the library's own work.
#[derive(Clone, Copy, PartialEq)]
pub enum Muting {
    None,
    ExceptGauges,
    All,
}

/// Where a thread was counting, to go back to.
pub struct Position {
    pub target: Target<Hold>,
    depth: usize,
}

impl Local {
    pub const fn new(window: Window) -> Self {
        Self {
            window,
            layer: Cell::new(None),
            table: Cell::new(None),
            target: Cell::new(Target::Totals),
            kept: ManuallyDrop::new(Cell::new(None)),
            depth: Cell::new(0),
            store: Cell::new(None),
            bound: [const { Cell::new(None) }; DEPTHS + 1],
            muting: Cell::new(Muting::None),
            is_busy: Cell::new(false),
            has_ended: Cell::new(false),
        }
    }

    /// `inspect` must not enter or leave a scope.
    #[inline]
    pub fn with_target<T>(&self, inspect: impl FnOnce(Target<&ScopeNode>) -> T) -> T {
        // SAFETY: the target's layer, or `kept`, has a hold on it until the next switch. Callers make none in `inspect`.
        inspect(self.target.get().map(|node| unsafe { node.as_ref() }))
    }

    #[inline]
    pub fn counts(&self) -> bool {
        !matches!(self.target.get(), Target::Nowhere) && self.muting() == Muting::None
    }

    #[inline]
    pub fn muting(&self) -> Muting {
        self.muting.get()
    }

    /// Returns what it was before.
    #[inline]
    pub fn mute(&self, muting: Muting) -> Muting {
        let before = self.muting.replace(muting);
        self.show();
        before
    }

    #[inline]
    pub fn activity(&self) -> Option<&Activity> {
        self.store.get().map(|store| &store.activity)
    }

    /// Makes this thread count toward `target`.
    #[inline(always)]
    pub fn enter(&self, engine: &Engine, target: Target<&ScopeNode>) -> Position {
        let before = Position { target: self.with_target(|it| it.map(|scope| scope.share())), depth: self.depth.get() };
        let is_deeper = matches!(target, Target::Scope(scope) if self.layer_of(scope.into()).is_none());
        self.switch(engine, target, DEPTHS.min(before.depth + usize::from(is_deeper)));
        before
    }

    #[inline(always)]
    pub fn restore(&self, engine: &Engine, position: &Position) {
        self.switch(engine, position.target.map(|hold| &**hold), position.depth);
    }

    #[inline(always)]
    fn switch(&self, engine: &Engine, target: Target<&ScopeNode>, depth: usize) {
        let is_deeper = self.depth.replace(depth) < depth;
        let (layer, kept) = match target {
            Target::Scope(scope) => {
                let layer = self.layer_of(scope.into()).or_else(|| self.bind(engine, scope, is_deeper));
                (layer, layer.is_none().then(|| scope.share()))
            }
            Target::Totals => (self.layer_of_totals(), None),
            Target::Nowhere => (None, None),
        };
        self.aim(target.map(|scope| NonNull::from(*scope)), layer);
        self.kept.set(kept);
    }

    /// Gives `scope` the layer at this depth, if there is one to give.
    #[inline(never)]
    fn bind(&self, engine: &Engine, scope: &ScopeNode, is_deeper: bool) -> Option<&'static Layer> {
        if !is_deeper {
            // The layer in use may be drained, and a signal handler that counts needs one that stands still.
            self.aim(Target::Totals, self.layer_of_totals());
        }
        let depth = self.depth.get();
        self.with_stack(engine, |store, stack| {
            self.release(engine, store, stack, depth);
            let layer = stack.bind(depth, scope, store.length)?;
            self.bound[depth].set(Some((scope.into(), layer)));
            Some(layer)
        })?
    }

    #[inline]
    fn release(&self, engine: &Engine, store: &ThreadStore, stack: &mut Stack, depth: usize) {
        self.bound.iter().take(stack.deepest + 1).skip(depth).for_each(|bound| bound.set(None));
        stack.release(depth, &store.base, &engine.totals);
    }

    /// The layer at this depth, if it is the scope's.
    #[inline]
    fn layer_of(&self, scope: NonNull<ScopeNode>) -> Option<&'static Layer> {
        self.bound.get(self.depth.get())?.get().filter(|(bound, _)| *bound == scope).map(|(_, layer)| layer)
    }

    #[inline]
    fn layer_of_totals(&self) -> Option<&'static Layer> {
        self.store.get().map(|store| &store.base)
    }

    #[inline(always)]
    fn aim(&self, target: Target<NonNull<ScopeNode>>, layer: Option<&'static Layer>) {
        self.target.set(target);
        self.layer.set(layer);
        self.show();
    }

    /// Points the window at the layer, unless the thread is muted.
    #[inline(always)]
    fn show(&self) {
        // A signal handler may come between any two of these steps, and then repeats them.
        compiler_fence(SeqCst);
        let table = self.layer.get().filter(|_| self.muting() == Muting::None).map(|layer| &layer.own);
        self.table.set(table);
        self.window.set(table.map(|table| table.array.window()));
        // What the target was may be freed next, and a handler must not find it.
        compiler_fence(SeqCst);
    }

    /// A first touch, most often. False if it takes more than the table.
    #[inline(always)]
    pub fn try_add(&self, slot: usize, amount: u64) -> bool {
        self.table.get().is_some_and(|table| table.array.add(slot, amount))
    }

    /// As `try_add`, for a slot of an annex.
    #[inline]
    pub fn try_add_in_annex(&self, slot: usize, amount: u64) -> bool {
        self.table.get().is_some_and(|table| table.wings.add(slot, amount))
    }

    pub fn add(&self, engine: &Engine, slot: usize, amount: u64) {
        self.show();
        if !self.try_add(slot, amount) && !self.try_add_in_annex(slot, amount) {
            self.post(engine, &|| {
                let overflowing = self.table.get().map_or(0, |table| table.restart(slot));
                SlotValue::new(slot, SlotKind::Sum, i128::from(overflowing) + i128::from(amount))
            });
        }
    }

    pub fn raise(&self, engine: &Engine, slot: usize, rank: u64) {
        self.show();
        if !self.table.get().is_some_and(|table| table.array.raise(slot, rank)) {
            self.post(engine, &|| SlotValue::new(slot, SlotKind::Extreme, i128::from(rank) + 1));
        }
    }

    /// Counts outside the tables. `item` runs while no one reads.
    #[cold]
    fn post(&self, engine: &Engine, item: &dyn Fn() -> SlotValue) {
        let post = |target: Target<&ScopeNode>| match target {
            Target::Nowhere => {}
            Target::Totals => engine.totals.post_own(None, &[item()]),
            Target::Scope(scope) => engine.totals.post_own(Some(scope), &[item()]),
        };
        self.unread(engine, || self.with_target(post)).unwrap_or_else(note_dropped_count);
    }

    /// See `ScopeNode::around`.
    pub fn around(&self, engine: &Engine, place: OpeningLine) -> Option<Target<Hold>> {
        let around = |target: Target<&ScopeNode>| if let Target::Scope(it) = target { it.around(place) } else { None };
        self.unread(engine, || self.with_target(around))?
    }

    /// Runs `work` under a lock that keeps readers and forks out.
    fn unread<T>(&self, engine: &Engine, work: impl FnOnce() -> T) -> Option<T> {
        match self.store.get() {
            Some(_) => self.with_stack(engine, |_, _| work()),
            None => engine.lock().map(|_threads| work()),
        }
    }

    /// `None` if there are no tables, or if a signal handler has interrupted the holder of a lock.
    #[inline]
    fn with_stack<T>(&self, engine: &Engine, work: impl FnOnce(&ThreadStore, &mut Stack) -> T) -> Option<T> {
        let store = self.store.get()?;
        self.busy(|| {
            // Only a reader takes the lock from us, and it holds the ledger's for as long. That one can be slept on.
            let mut _threads = None;
            let stack = store.stack.try_lock().or_else(|| {
                _threads = Some(engine.lock()?);
                store.stack.try_lock()
            });
            stack.map(|mut stack| work(store, &mut stack))
        })
    }

    /// For work that takes a lock in this thread's tables. `None` if a signal handler has interrupted such work.
    #[inline(always)]
    pub fn busy<T>(&self, work: impl FnOnce() -> Option<T>) -> Option<T> {
        if self.is_busy.replace(true) {
            return None;
        }
        compiler_fence(SeqCst);
        let result = work();
        compiler_fence(SeqCst);
        self.is_busy.set(false);
        result
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy.get()
    }

    /// `None` if a lock is out of reach.
    pub fn pause<'a>(&self, engine: &'a Engine) -> Option<Paused<'a>> {
        (!self.is_busy()).then(|| Paused::new(engine))?
    }

    /// The value of a target. For a scope that only this thread has counted in, it takes no shared lock.
    pub fn read(&self, engine: &Engine, target: Target<&ScopeNode>) -> Sums {
        let alone = |scope: &ScopeNode| {
            self.with_stack(engine, |store, stack| {
                self.release(engine, store, stack, self.depth.get() + 1);
                let layer = self.layer_of(scope.into());
                (scope.references().1 == u32::from(layer.is_some())).then(|| {
                    let mut sums = Sums::new();
                    sums.absorb(&scope.own().sums);
                    layer.inspect(|layer| layer.add_to(&mut sums));
                    sums
                })
            })?
        };
        let quick = if let Target::Scope(scope) = target { alone(scope) } else { None };
        quick.or_else(|| Some(self.pause(engine)?.read(target))).unwrap_or(Sums::new())
    }

    #[inline]
    pub fn lacks_store(&self) -> bool {
        self.store.get().is_none() && !self.has_ended.get()
    }

    /// It neither waits nor allocates. If the system is out of memory, the thread goes on without.
    ///
    /// A thread whose first count comes after its last chance to run a destructor cannot free its tables. They stay
    /// listed, so no count is lost, and the next thread with the same name takes them over, so they do not pile up.
    pub fn find_store(&self, engine: &Engine, thread: usize) {
        let left = engine.threads.try_lock().and_then(|mut threads| {
            engine.admit_newcomers(&mut threads);
            threads.find(thread)
        });
        // The first thread may count before start-up has given all statistics their slots.
        let is_roomy = !SLOTS_ARE_KNOWN_AT_START || !engine.numbering.has_sized_a_table();
        let map = |is_roomy| ThreadStore::map(engine.numbering.table_length(is_roomy), thread);
        let new = || is_roomy.then(|| map(true)).flatten().or_else(|| map(false)).inspect(|it| engine.announce(it));
        self.store.set(left.or_else(new));
        // A scope that the thread is in already goes on without a layer.
        self.aim(self.target.get(), self.layer_of_totals().filter(|_| matches!(self.target.get(), Target::Totals)));
    }

    /// Keeps this thread's counts, and frees its tables.
    ///
    /// They are found by the thread's name, since macOS has by now replaced its thread-locals with new ones.
    pub fn end(&self, engine: &Engine, mut threads: LockGuard<'_, ThreadList>, thread: usize) {
        if let Target::Scope(scope) = self.with_target(|target| target.map(|scope| scope.share())) {
            self.kept.set(Some(scope));
        }
        self.has_ended.set(true);
        self.store.set(None);
        self.bound.iter().for_each(|bound| bound.set(None));
        self.aim(self.target.get(), None);
        while let Some(store) = threads.find(thread).map(NonNull::from) {
            // SAFETY: they are listed. Only this thread could use them, and it has just let go.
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
                // SAFETY: they are listed, and their thread does not exist in this process.
                unsafe { threads.close(store, &engine.totals) };
            }
            if let Some(store) = self.store.get() {
                store.stack.try_lock()?.clear(&store.base, &engine.totals);
                store.base.clear();
            }
            *engine.totals.sums.lock() = Sums::new();
            Some(engine.totals.round.fetch_add(1, Relaxed))
        });
    }
}
