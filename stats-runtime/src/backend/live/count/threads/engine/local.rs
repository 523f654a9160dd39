//! A thread's private state: which scope it is in, where its window points, and the cold path of an update.

#![allow(unsafe_code)]

use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::ptr::NonNull;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::compiler_fence;

use super::super::host::{DEPTHS, ScopeAttachment, ThreadAttachment, Window, note_dropped_count};
use super::layer::Layer;
use super::scope_node::{Hold, ScopeNode, Target};
use super::stack::Stack;
use super::sums::{SlotKind, SlotValue, Sums};
use super::table::SlotTable;
use super::thread_list::{Engine, Paused};
use super::thread_store::ThreadStore;

/// A thread's state. It has no destructor, so it works all through a thread's life.
pub struct Local {
    pub window: Window,
    /// The target's layer, if it has one.
    layer: Cell<Option<&'static Layer>>,
    /// The table that the window shows.
    table: Cell<Option<&'static SlotTable>>,
    /// Where updates count now. If that is a scope, its layer keeps it alive, or `kept` does if it has no layer.
    pub(super) target: Cell<Target<NonNull<ScopeNode>>>,
    pub(super) kept: ManuallyDrop<Cell<Option<Hold>>>,
    /// How many scopes the thread has entered. Scopes past `DEPTHS` take turns in the last layer.
    depth: Cell<usize>,
    pub(super) store: Cell<Option<&'static ThreadStore>>,
    /// A copy of which scope has the layer at each depth, which the thread can read without locking its stack. Index 0
    /// is unused.
    pub(super) bound: [Cell<Option<Binding>>; DEPTHS + 1],
    muting: Cell<Muting>,
    /// The thread holds a lock in its store, so a signal handler on this thread must not wait for one.
    is_busy: Cell<bool>,
    /// The thread's store has been freed. Other destructors may still count, and must not map a new one.
    pub(super) has_ended: Cell<bool>,
}

type Binding = (NonNull<ScopeNode>, &'static Layer);

/// Which updates count nowhere, because the thread is doing the library's own work.
#[derive(Clone, Copy, PartialEq)]
pub enum Muting {
    None,
    /// Every update counts, but takes the cold path. The thread is forking, and may be in the child already.
    Forking,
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
        // SAFETY: the target's layer, or `kept`, holds the node until the next `switch`. No caller enters or leaves a
        // scope inside `inspect`.
        inspect(self.target.get().map(|node| unsafe { node.as_ref() }))
    }

    /// Whether an update on this thread would count anywhere.
    #[inline]
    pub fn counts(&self) -> bool {
        !matches!(self.target.get(), Target::Nowhere) && matches!(self.muting(), Muting::None | Muting::Forking)
    }

    #[inline]
    pub fn muting(&self) -> Muting {
        self.muting.get()
    }

    /// Sets the muting, and returns the previous one.
    #[inline]
    pub fn mute(&self, muting: Muting) -> Muting {
        let before = self.muting.replace(muting);
        self.show();
        before
    }

    #[inline]
    pub fn attachment(&self) -> Option<&ThreadAttachment> {
        self.store.get().map(|store| &store.attachment)
    }

    /// Makes this thread count toward `target`. Returns the position to `restore` afterwards.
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

    /// Gives `scope` the layer at the thread's depth, after draining it. `None` if there is no memory for a layer, or
    /// the stack cannot be locked.
    #[inline(never)]
    fn bind(&self, engine: &Engine, scope: &ScopeNode, is_deeper: bool) -> Option<&'static Layer> {
        let depth = self.depth.get();
        self.with_stack(engine, |store, stack| {
            if is_deeper {
                self.release(engine, store, stack, depth);
            } else {
                self.release_current_layer(engine, store, stack, scope);
            }
            let layer = stack.bind(depth, scope, store.length)?;
            self.bound[depth].set(Some((scope.into(), layer)));
            Some(layer)
        })?
    }

    /// A signal handler must not count in a layer while that is drained. So the thread first moves to the spare, which
    /// then becomes the layer of `next`.
    #[cold]
    fn release_current_layer(&self, engine: &Engine, store: &ThreadStore, stack: &mut Stack, next: &ScopeNode) {
        let depth = self.depth.get();
        let spare = stack.spare(store.length);
        self.aim(Target::Scope(next.into()), spare);
        self.release(engine, store, stack, depth);
        if spare.is_some() {
            stack.swap_with_spare(depth);
        }
    }

    /// Drains the layers at `depth` and deeper, and takes them from their scopes.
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
    pub(super) fn layer_of_totals(&self) -> Option<&'static Layer> {
        self.store.get().map(|store| &store.base)
    }

    /// Sets where updates count, and the layer that receives them.
    #[inline(always)]
    pub(super) fn aim(&self, target: Target<NonNull<ScopeNode>>, layer: Option<&'static Layer>) {
        self.target.set(target);
        self.layer.set(layer);
        self.show();
    }

    /// Points the window at the layer, unless the thread is muted.
    #[inline(always)]
    fn show(&self) {
        // A signal handler may run between any two of these steps. Its cold path calls `show` again, and so sees a
        // consistent state.
        compiler_fence(SeqCst);
        let table = self.layer.get().filter(|_| self.muting() == Muting::None).map(|layer| &layer.own);
        self.table.set(table);
        self.window.set(table.map(|table| table.array.window()));
        // The caller may free the previous target next, so a handler must not find it after this point.
        compiler_fence(SeqCst);
    }

    /// Adds to a slot of the current table, usually for the first time. False if the thread has no table, or the amount
    /// does not fit.
    #[inline(always)]
    pub fn try_add(&self, slot: usize, amount: u64) -> bool {
        self.table.get().is_some_and(|table| table.array.add(slot, amount))
    }

    /// As `try_add`, for a slot of an annex.
    #[inline]
    pub fn try_add_in_annex(&self, slot: usize, amount: u64) -> bool {
        self.table.get().is_some_and(|table| table.wings.add(slot, amount))
    }

    /// The cold path for a sum. If the slot would overflow, its value so far moves out of the table with the amount.
    pub fn add(&self, engine: &Engine, slot: usize, amount: u64) {
        self.show();
        if !self.try_add(slot, amount) && !self.try_add_in_annex(slot, amount) {
            self.post(engine, &|| {
                let overflowing = self.table.get().map_or(0, |table| table.restart(slot));
                SlotValue::new(slot, SlotKind::Sum, i128::from(overflowing) + i128::from(amount))
            });
        }
    }

    /// The cold path for an extreme.
    pub fn raise(&self, engine: &Engine, slot: usize, rank: u64) {
        self.show();
        if !self.table.get().is_some_and(|table| table.array.raise(slot, rank)) {
            self.post(engine, &|| SlotValue::new(slot, SlotKind::Extreme, i128::from(rank) + 1));
        }
    }

    /// Counts a value directly in the target, bypassing the tables. `item` runs while readers are locked out.
    #[cold]
    fn post(&self, engine: &Engine, item: &dyn Fn() -> SlotValue) {
        let post = |target: Target<&ScopeNode>| match target {
            Target::Nowhere => {}
            Target::Totals => engine.totals.post_own(None, &[item()]),
            Target::Scope(scope) => engine.totals.post_own(Some(scope), &[item()]),
        };
        if self.without_readers(engine, || self.with_target(post)).is_none() {
            note_dropped_count();
        }
    }

    /// `ScopeNode::parent_of_nearest`, for the scope that this thread is in.
    pub fn parent_of_nearest(
        &self,
        engine: &Engine,
        is_wanted: &mut dyn FnMut(&ScopeAttachment) -> bool,
    ) -> Option<Target<Hold>> {
        let search = |target: Target<&ScopeNode>| match target {
            Target::Scope(scope) => scope.parent_of_nearest(is_wanted),
            Target::Totals | Target::Nowhere => None,
        };
        self.without_readers(engine, || self.with_target(search))?
    }

    /// Runs `work` under a lock that keeps readers and forks out.
    fn without_readers<T>(&self, engine: &Engine, work: impl FnOnce() -> T) -> Option<T> {
        match self.store.get() {
            Some(_) => self.with_stack(engine, |_, _| work()),
            None => engine.lock().map(|_threads| work()),
        }
    }

    /// Runs `work` with this thread's stack locked. `None` if the thread has no store, or if this is a signal handler
    /// that has interrupted the lock's holder.
    #[inline]
    fn with_stack<T>(&self, engine: &Engine, work: impl FnOnce(&ThreadStore, &mut Stack) -> T) -> Option<T> {
        let store = self.store.get()?;
        self.busy(|| {
            // If the stack is locked, a reader has it or the store is not listed yet. Locking the thread list settles
            // both, and lets this thread sleep instead of spinning.
            let mut _threads = None;
            let stack = store.stack.try_lock().or_else(|| {
                _threads = Some(engine.lock()?);
                store.stack.try_lock()
            });
            stack.map(|mut stack| work(store, &mut stack))
        })
    }

    /// Runs `work`, which takes a lock in this thread's store. Returns `None` at once in a signal handler that has
    /// interrupted other such work.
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

    /// Keeps all threads from draining. `None` if that would wait for ever, as in a signal handler that has interrupted
    /// a drain.
    pub fn pause<'a>(&self, engine: &'a Engine) -> Option<Paused<'a>> {
        if self.is_busy() { None } else { Paused::new(engine) }
    }

    /// The value of a target. If no other thread or child scope holds the scope, this does not pause the other threads.
    pub fn read(&self, engine: &Engine, target: Target<&ScopeNode>) -> Sums {
        let alone = |scope: &ScopeNode| {
            self.with_stack(engine, |store, stack| {
                self.release(engine, store, stack, self.depth.get() + 1);
                let layer = self.layer_of(scope.into());
                let (_, holds) = scope.references();
                if holds != u32::from(layer.is_some()) {
                    return None;
                }
                let mut sums = Sums::new();
                sums.absorb(&scope.own().sums);
                if let Some(layer) = layer {
                    layer.add_to(&mut sums);
                }
                Some(sums)
            })?
        };
        let quick = if let Target::Scope(scope) = target { alone(scope) } else { None };
        quick.or_else(|| Some(self.pause(engine)?.read(target))).unwrap_or(Sums::new())
    }
}
