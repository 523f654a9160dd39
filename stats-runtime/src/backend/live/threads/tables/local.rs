//! One thread's side: which table the hot path points at, and the cold path.

use core::cell::Cell;
use core::iter;

use super::super::host::Ordering::Relaxed;
use super::super::host::{AtomicU64, watch_thread};
use super::sums::Entry;
use super::table::Table;
use super::{Engine, FIRST_SLOT, HotRow, Place, Target, page};

/// A thread's own table, and the one for its scopes.
pub type Tables = [Option<&'static Table>; 2];

pub struct Local {
    /// `WINDOW` slots: those of the target's table, or `no_slots`.
    window: Cell<*const AtomicU64>,
    no_slots: *const AtomicU64,
    target: Cell<Target>,
    /// The table that counts toward the totals.
    own: Cell<Option<&'static Table>>,
    /// The table of the last scope entered. It stays bound after the scope is left, so coming back takes no lock.
    scoped: Cell<Option<(&'static Table, Target)>>,
    /// The thread's tables are gone, but its other destructors may still count.
    ended: Cell<bool>,
}

impl Local {
    /// # Safety
    ///
    /// `no_slots` must point to `WINDOW` slots that start as zero, have no other use, and outlive the result.
    pub const unsafe fn new(no_slots: *const AtomicU64) -> Self {
        Self {
            window: Cell::new(no_slots),
            no_slots,
            target: Cell::new(Target::Totals),
            own: Cell::new(None),
            scoped: Cell::new(None),
            ended: Cell::new(false),
        }
    }

    /// # Safety
    ///
    /// The result must be dropped before `end` is called.
    #[inline]
    pub unsafe fn hot_row(&self, place: &Place) -> HotRow {
        // SAFETY: `hot` is at most `WINDOW - HOT_WIDTH`, so the row is inside the window, and only `end` unmaps that.
        unsafe { HotRow::new(self.window.get(), place.hot.load(Relaxed) as usize) }
    }

    #[inline]
    pub fn target(&self) -> Target {
        self.target.get()
    }

    /// Makes this thread count toward `target`, and returns where it counted before.
    #[inline]
    pub fn switch<T: Sync>(&self, engine: &Engine<T>, target: Target) -> Target {
        let previous = self.target.get();
        if matches!(target, Target::Scope { .. }) && self.scoped.get().is_none_or(|(_, bound)| bound != target) {
            self.rebind(engine, target);
        }
        self.aim(target);
        previous
    }

    /// Moves the counts of the last scope to the ledger, and gives its table to the next.
    fn rebind<T: Sync>(&self, engine: &Engine<T>, scope: Target) {
        // A signal handler that counts meanwhile needs a table that stands still.
        self.aim(Target::Totals);
        let Some(mut ledger) = engine.lock() else { return };
        let Some(table) = self.scoped.get().map(|(table, _)| table).or_else(|| self.new_table()) else { return };
        ledger.unbind(table);
        table.clear();
        ledger.bind(table, scope);
        self.scoped.set(Some((table, scope)));
    }

    /// As `scratch`, if the hot path reaches it and this thread has a table.
    #[inline]
    pub fn hot_scratch(&self, place: &Place, word: usize) -> Option<&AtomicU64> {
        let first = Some(place.hot.load(Relaxed) as usize).filter(|first| *first >= FIRST_SLOT)?;
        Some(self.own.get()?.hot_cell(first + word))
    }

    /// A slot for this thread's own use, whatever scope it is in. Nothing may count in it.
    pub fn scratch<T: Sync>(&self, engine: &Engine<T>, number: usize) -> Option<&AtomicU64> {
        Some(self.own.get().or_else(|| self.own_table(engine))?.slot(number)?.cell())
    }

    pub fn add<T: Sync>(&self, engine: &Engine<T>, number: usize, amount: u64) {
        let slot = self.table(engine).and_then(|table| table.slot(number));
        if !slot.as_ref().is_some_and(|slot| slot.add(amount)) {
            self.post(engine, || {
                let overflowing = slot.map_or(0, |slot| slot.restart());
                Entry::sum(number, i128::from(overflowing) + i128::from(amount))
            });
        }
    }

    pub fn raise<T: Sync>(&self, engine: &Engine<T>, number: usize, rank: u64) {
        if !self.table(engine).and_then(|table| table.slot(number)).is_some_and(|slot| slot.raise(rank)) {
            self.post(engine, || Entry::extreme(number, i128::from(rank) + 1));
        }
    }

    /// Counts straight into the ledger. `entry` runs under its lock.
    fn post<T: Sync>(&self, engine: &Engine<T>, entry: impl FnOnce() -> Entry) {
        let target = self.target.get();
        if let Some(mut ledger) = (target != Target::Nowhere).then(|| engine.lock()).flatten() {
            let entry = entry();
            ledger.post(target, || iter::once(entry));
        }
    }

    /// The target's table, which is made now if the target is the totals.
    fn table<T: Sync>(&self, engine: &Engine<T>) -> Option<&'static Table> {
        if self.target.get() == Target::Totals {
            self.own_table(engine);
        }
        self.existing_table()
    }

    fn own_table<T: Sync>(&self, engine: &Engine<T>) -> Option<&'static Table> {
        self.own.get().or_else(|| {
            let table = self.new_table()?;
            engine.announce(table);
            self.own.set(Some(table));
            self.aim(self.target.get());
            Some(table)
        })
    }

    fn new_table(&self) -> Option<&'static Table> {
        if self.ended.get() {
            return None;
        }
        watch_thread();
        page::map()
    }

    #[inline]
    fn existing_table(&self) -> Option<&'static Table> {
        match self.target.get() {
            Target::Totals => self.own.get(),
            Target::Nowhere => None,
            scope => self.scoped.get().filter(|(_, bound)| *bound == scope).map(|(table, _)| table),
        }
    }

    #[inline]
    fn aim(&self, target: Target) {
        self.target.set(target);
        self.window.set(self.existing_table().map_or(self.no_slots, Table::window));
    }

    #[inline]
    pub fn tables(&self) -> Tables {
        [self.own.get(), self.scoped.get().map(|(table, _)| table)]
    }

    /// Whether a table would have to be made to count toward `target`.
    #[inline]
    pub fn lacks_table(&self, target: Target) -> bool {
        let is_missing = match target {
            Target::Totals => self.own.get().is_none(),
            Target::Nowhere => false,
            Target::Scope { .. } => self.scoped.get().is_none(),
        };
        is_missing && !self.ended.get()
    }

    /// Makes that table ahead of its use. It takes no lock.
    pub fn make_table<T: Sync>(&self, engine: &Engine<T>, target: Target) {
        if target == Target::Totals {
            self.own_table(engine);
        } else if self.lacks_table(target) {
            self.scoped.set(self.new_table().map(|table| (table, Target::Nowhere)));
        }
    }

    /// For a thread with no tables: takes over those of one that is gone, which the ledger still lists.
    pub fn inherit(&self, [own, scoped]: Tables) {
        watch_thread();
        self.own.set(own);
        self.scoped.set(scoped.map(|table| (table, Target::Nowhere)));
        self.aim(self.target.get());
    }

    /// Moves this thread's counts to the ledger and frees its tables.
    pub fn end<T: Sync>(&self, engine: &Engine<T>) {
        let Some(mut ledger) = engine.lock() else { return };
        self.ended.set(true);
        self.window.set(self.no_slots);
        let tables = [self.own.take(), self.scoped.take().map(|(table, _)| table)];
        tables.iter().flatten().for_each(|table| ledger.unbind(table));
        drop(ledger);
        for table in tables.into_iter().flatten() {
            // SAFETY: it is from `page::map`, and neither this thread nor the ledger refers to it any more.
            unsafe { Table::unmap(table) };
        }
    }

    /// For the child of a fork, in which no other thread exists. It leaves every slot untouched.
    pub fn restart_alone<T: Sync>(&self, engine: &Engine<T>) {
        let Some(mut ledger) = engine.lock() else { return };
        ledger.unbind_all();
        for (table, target) in self.own.get().map(|own| (own, Target::Totals)).into_iter().chain(self.scoped.get()) {
            table.clear();
            ledger.bind(table, target);
        }
    }
}
