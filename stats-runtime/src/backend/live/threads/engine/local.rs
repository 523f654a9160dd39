//! One thread's side: where its window points, and the cold path.

use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::ptr::{self, NonNull};
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::compiler_fence;

use super::super::host::{Calls, SLOTS_ARE_KNOWN_AT_START, Window, note_dropped_count, restart_cases};
use super::Engine;
use super::account::{Account, Hold, Target};
use super::ledger::{self, Paused};
use super::sums::{Entry, Sums};
use super::table::Table;
use super::tables::{Locked, Tables};

/// It has no destructor, so it works all through a thread's life.
pub struct Local {
    pub window: Window,
    /// A scope here is kept by the tables if it is `bound`, and otherwise by `kept`.
    target: Cell<Target<NonNull<Account>>>,
    tables: Cell<Option<&'static Tables>>,
    /// The scope of the scoped table.
    bound: Cell<Option<NonNull<Account>>>,
    kept: ManuallyDrop<Cell<Option<Hold>>>,
    /// It holds the lock of its tables, which a signal handler must not wait for.
    is_busy: Cell<bool>,
    /// The thread's tables are gone, but its other destructors may still count.
    has_ended: Cell<bool>,
}

impl Local {
    pub const fn new(window: Window) -> Self {
        Self {
            window,
            target: Cell::new(Target::Totals),
            tables: Cell::new(None),
            bound: Cell::new(None),
            kept: ManuallyDrop::new(Cell::new(None)),
            is_busy: Cell::new(false),
            has_ended: Cell::new(false),
        }
    }

    /// `inspect` must not switch.
    #[inline]
    pub fn with_target<T>(&self, inspect: impl FnOnce(Target<&Account>) -> T) -> T {
        // SAFETY: the target is kept until the next switch.
        inspect(self.target.get().map(|account| unsafe { account.as_ref() }))
    }

    #[inline]
    pub fn counts(&self) -> bool {
        !matches!(self.target.get(), Target::Nowhere)
    }

    #[inline]
    pub fn calls(&self) -> Option<&Calls> {
        self.tables.get().map(|tables| &tables.calls)
    }

    /// Makes this thread count toward `target`.
    #[inline]
    pub fn switch(&self, engine: &Engine, target: Target<&Account>) {
        let kept = match target {
            Target::Scope(scope) if self.bound.get() != Some(scope.into()) => self.bind(engine, scope),
            _ => None,
        };
        self.aim(target.map(|scope| NonNull::from(*scope)));
        self.kept.set(kept);
    }

    /// Drains the scoped table, and gives it to `scope`. If there is none to give, returns a hold on the scope.
    fn bind(&self, engine: &Engine, scope: &Account) -> Option<Hold> {
        // A signal handler that counts meanwhile needs a table that stands still.
        self.aim(Target::Totals);
        let mut hold = Some(scope.share());
        self.with_tables(engine, |locked| {
            locked.drain();
            locked.scope = hold.take();
            self.bound.set(Some(scope.into()));
        });
        hold
    }

    #[inline]
    fn aim(&self, target: Target<NonNull<Account>>) {
        self.target.set(target);
        self.window.set(self.table().map(Table::window));
        // What the target was may be freed next, and a signal handler must not find it.
        compiler_fence(SeqCst);
    }

    #[inline]
    fn table(&self) -> Option<&'static Table> {
        match self.target.get() {
            Target::Totals => Some(&self.tables.get()?.own),
            Target::Scope(scope) if self.bound.get() == Some(scope) => Some(&self.tables.get()?.scoped),
            _ => None,
        }
    }

    #[inline]
    pub fn add(&self, engine: &Engine, number: usize, amount: u64) {
        let slot = self.table().and_then(|table| table.slot(number));
        if !slot.as_ref().is_some_and(|slot| slot.add(amount)) {
            self.post(engine, &|| {
                let overflowing = slot.as_ref().map_or(0, |slot| slot.restart());
                Entry::sum(number, i128::from(overflowing) + i128::from(amount))
            });
        }
    }

    #[inline]
    pub fn raise(&self, engine: &Engine, number: usize, rank: u64) {
        if !self.table().and_then(|table| table.slot(number)).is_some_and(|slot| slot.raise(rank)) {
            self.post(engine, &|| Entry::extreme(number, i128::from(rank) + 1));
        }
    }

    /// Counts outside the tables. `entry` runs while no one reads.
    #[cold]
    fn post(&self, engine: &Engine, entry: &dyn Fn() -> Entry) {
        self.with_target(|target| {
            let scope = match target {
                Target::Nowhere => return,
                Target::Totals => None,
                Target::Scope(scope) => Some(scope),
            };
            let posted = match self.tables.get() {
                Some(_) => self.with_tables(engine, |locked| ledger::post(scope, &mut locked.overflow, &[entry()])),
                None => engine.lock().map(|mut ledger| ledger::post(scope, &mut ledger.totals, &[entry()])),
            };
            posted.unwrap_or_else(note_dropped_count);
        });
    }

    /// `None` if there are none, or if a signal handler has interrupted the holder of a lock.
    #[inline]
    fn with_tables<T>(&self, engine: &Engine, work: impl FnOnce(&mut Locked<'_>) -> T) -> Option<T> {
        let tables = self.tables.get().filter(|_| !self.is_busy.replace(true))?;
        compiler_fence(SeqCst);
        let result = {
            // Only a reader takes the lock from us, and it holds the ledger's for as long. That one can be slept on.
            let mut _ledger = None;
            let locked = tables.try_lock().or_else(|| {
                _ledger = Some(engine.lock()?);
                tables.try_lock()
            });
            locked.map(|mut locked| work(&mut locked))
        };
        compiler_fence(SeqCst);
        self.is_busy.set(false);
        result
    }

    pub fn is_busy(&self) -> bool {
        self.is_busy.get()
    }

    /// `None` if a lock is out of reach.
    pub fn pause<'a>(&self, engine: &'a Engine) -> Option<Paused<'a>> {
        Paused::new((!self.is_busy()).then(|| engine.lock())??)
    }

    /// The value of a target. For a scope that no other thread has a share in, it takes no shared lock.
    pub fn read(&self, engine: &Engine, target: Target<&Account>) -> Sums {
        let alone = |scope: &Account| {
            let (is_bound, scoped) = (self.bound.get() == Some(scope.into()), &self.tables.get()?.scoped);
            self.with_tables(engine, |_| {
                (scope.references().1 == u32::from(is_bound)).then(|| {
                    let mut sums = if is_bound { ledger::entries(scoped) } else { Sums::new() };
                    sums.absorb(&scope.books().sums);
                    sums
                })
            })?
        };
        let quick = if let Target::Scope(scope) = target { alone(scope) } else { None };
        quick.or_else(|| Some(self.pause(engine)?.read(target))).unwrap_or(Sums::new())
    }

    #[inline]
    pub fn lacks_tables(&self) -> bool {
        self.tables.get().is_none() && !self.has_ended.get()
    }

    /// It neither waits nor allocates. If the system is out of memory, the thread goes on without.
    ///
    /// A thread whose first count comes after its last chance to run a destructor cannot free its tables. They stay
    /// listed, so no count is lost, and the next thread with the same name takes them over, so they do not pile up.
    pub fn find_tables(&self, engine: &Engine, thread: usize) {
        let left = engine.ledger.try_lock().and_then(|mut ledger| {
            engine.admit_newcomers(&mut ledger);
            ledger.find(thread)
        });
        // The first thread may count before start-up has given all statistics their slots.
        let is_roomy = !SLOTS_ARE_KNOWN_AT_START || !engine.numbering.has_sized_a_table();
        let map = |is_roomy| Tables::map(engine.numbering.table_length(is_roomy), thread);
        let new = || is_roomy.then(|| map(true)).flatten().or_else(|| map(false)).inspect(|it| engine.announce(it));
        self.tables.set(left.or_else(new));
        self.aim(self.target.get());
    }

    /// Moves this thread's counts to the ledger and frees its tables.
    ///
    /// They are found by the thread's name, since macOS has by now replaced its thread-locals with new ones.
    pub fn end(&self, engine: &Engine, thread: usize) {
        let Some(mut ledger) = engine.lock() else { return };
        if let Target::Scope(scope) = self.with_target(|target| target.map(|scope| scope.share())) {
            self.kept.set(Some(scope));
        }
        self.has_ended.set(true);
        self.tables.set(None);
        self.bound.set(None);
        self.aim(self.target.get());
        while let Some(tables) = ledger.find(thread) {
            // SAFETY: only this thread could use them, and it has let go.
            unsafe { ledger.close(tables) };
        }
    }

    /// For the child of a fork, in which no other thread exists. Scopes keep their values, the totals start from
    /// nothing, and every slot is untouched.
    pub fn restart_alone(&self, engine: &Engine) {
        let Some(mut ledger) = (!self.is_busy()).then(|| engine.lock()).flatten() else { return };
        let is_another = |tables: &&Tables| self.tables.get().is_none_or(|ours| !ptr::eq(ours, *tables));
        while let Some(tables) = { ledger.all().find(is_another) } {
            // SAFETY: their thread is gone.
            unsafe { ledger.close(tables) };
        }
        if let Some((tables, mut locked)) = self.tables.get().and_then(|tables| Some((tables, tables.try_lock()?))) {
            locked.drain();
            locked.overflow.clear();
            tables.own.drain(|_| {});
        }
        ledger.totals.clear();
        restart_cases();
    }
}
