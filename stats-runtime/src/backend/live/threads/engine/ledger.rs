//! The list of every thread's tables, and reading them.

use core::mem::{self, ManuallyDrop};
use core::ops::Range;
use core::{iter, ptr};

use super::super::host::Ordering::Relaxed;
use super::super::host::{Case, Guard, keep_waiting, restart_cases};
use super::account::{Account, Target};
use super::sums::{Entry, Rule, Sums};
use super::table::Table;
use super::tables::{Locked, Tables};

const BUCKETS: usize = 32;

pub struct Ledger {
    /// What ended threads have left, less what a reset has cancelled.
    pub totals: Sums,
    /// Linked lists, by a hash of the thread. Adding to them takes no memory.
    buckets: [Option<&'static Tables>; BUCKETS],
}

impl Ledger {
    pub const fn new() -> Self {
        Self { totals: Sums::new(), buckets: [None; BUCKETS] }
    }

    pub(super) fn list(&mut self, tables: &'static Tables) {
        let next = self.buckets[bucket(tables.thread)].replace(tables);
        tables.next.store(next.map_or(ptr::null(), ptr::from_ref).cast_mut(), Relaxed);
        // SAFETY: new tables are locked, and each is listed once.
        drop(unsafe { tables.assume_locked() });
    }

    /// The tables of a thread that has this name, or that had it and ended unseen.
    pub(super) fn find(&self, thread: usize) -> Option<&'static Tables> {
        chain(self.buckets[bucket(thread)]).find(|tables| tables.thread == thread)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &'static Tables> {
        self.buckets.iter().flat_map(|first| chain(*first))
    }

    /// Keeps their counts, and frees them.
    ///
    /// # Safety
    ///
    /// They must be listed, and no thread may use them any more.
    pub(super) unsafe fn close(&mut self, tables: &'static Tables) {
        let first = &mut self.buckets[bucket(tables.thread)];
        match chain(*first).find(|earlier| ptr::eq(earlier.next.load(Relaxed), tables)) {
            Some(earlier) => earlier.next.store(tables.next.load(Relaxed), Relaxed),
            None => *first = chain(*first).nth(1),
        }
        // SAFETY: nothing else refers to them now.
        unsafe {
            let mut locked = tables.assume_locked();
            locked.drain();
            self.totals.absorb(&locked.overflow);
            self.totals.absorb(&entries(&tables.own));
            drop(locked);
            Tables::unmap(tables);
        }
    }

    /// Stops every thread from draining, until `resume`. False, with none stopped, if one will never finish.
    pub fn pause(&mut self) -> bool {
        for (paused, tables) in self.all().enumerate() {
            let mut waits = 0;
            while tables.try_lock().map(mem::forget).is_none() {
                if !keep_waiting(waits) {
                    // SAFETY: these were locked just now.
                    self.all().take(paused).for_each(|tables| drop(unsafe { tables.assume_locked() }));
                    return false;
                }
                waits += 1;
            }
        }
        true
    }

    /// # Safety
    ///
    /// It must follow a `pause` that succeeded.
    pub unsafe fn resume(&mut self) {
        // SAFETY: `pause` locked them all, and the list has not changed.
        self.all().for_each(|tables| drop(unsafe { tables.assume_locked() }));
    }
}

/// The ledger, while no thread drains. So no count is on its way from one place to another.
pub struct Paused<'a>(Guard<'a, Ledger>);

impl<'a> Paused<'a> {
    pub(super) fn new(mut ledger: Guard<'a, Ledger>) -> Option<Self> {
        ledger.pause().then(|| Self(ledger))
    }

    pub fn read(&mut self, target: Target<&Account>) -> Sums {
        let mut sums = Sums::new();
        self.with_sums(target, |own| sums.absorb(own));
        self.each_table(target, &mut |table, _, _| sums.absorb(&entries(table)));
        sums
    }

    /// Adds what tables hold for a case, and not for one inside it.
    pub fn add_undrained(&mut self, case: &Case, sums: &mut Sums) {
        self.each_table(Target::Totals, &mut |table, scope, _| {
            if scope.and_then(|scope| scope.case).is_some_and(|own| ptr::eq(own, case)) {
                sums.absorb(&entries(table));
            }
        });
    }

    /// Part of the totals.
    pub fn read_slots(&mut self, slots: Range<usize>) -> Sums {
        let mut sums = Sums::new();
        self.with_sums(Target::Totals, |totals| {
            let [start, end] = [slots.start, slots.end].map(|slot| totals.partition_point(|entry| entry.slot < slot));
            sums.absorb(&totals[start..end]);
        });
        self.each_table(Target::Totals, &mut |table, _, _| {
            let touched = slots.clone().filter_map(|slot| table.slot(slot)).filter(|slot| slot.is_touched());
            touched.for_each(|slot| sums.absorb(&[slot.read()]));
        });
        sums
    }

    /// Reads a target and starts it again from nothing. Its ancestors and descendants keep their values.
    pub fn take(&mut self, target: Target<&Account>) -> Sums {
        let mut in_tables = Sums::new();
        self.each_table(target, &mut |table, scope, totals| {
            let mut extremes = Sums::new();
            table.each(|slot| slot.steal_extreme().into_iter().for_each(|extreme| extremes.push(extreme)));
            post(scope, totals, &extremes);
        });
        // Cases are parts of the totals, so they start again with them.
        let is_reset = matches!(target, Target::Totals);
        if is_reset {
            restart_cases();
        }
        self.each_table(target, &mut |table, scope, _| {
            let mut sums = Sums::new();
            table.each(|slot| {
                Some(slot.read()).filter(|it| it.rule == Rule::Sum).into_iter().for_each(|it| sums.push(it))
            });
            scope.and_then(|scope| scope.case).filter(|_| is_reset).inspect(|case| case.absorb(&negated(&sums)));
            in_tables.absorb(&sums);
        });

        // The sums stay in the tables, and are cancelled here.
        let mut taken = Sums::new();
        self.with_sums(target, |own| taken = mem::replace(own, negated(&in_tables)));
        taken.absorb(&in_tables);
        taken
    }

    /// With all of a target's value that is in no table.
    fn with_sums(&mut self, target: Target<&Account>, access: impl FnOnce(&mut Sums)) {
        match target {
            Target::Nowhere => {}
            Target::Scope(account) => access(&mut account.books().sums),
            Target::Totals => {
                self.each_thread(&mut |_, notes, totals| {
                    totals.absorb(&mem::replace(&mut notes.overflow, Sums::new()))
                });
                access(&mut self.0.totals);
            }
        }
    }

    /// Visits each table that counts toward `target`, with its own scope and the ledger's sums.
    fn each_table(&mut self, target: Target<&Account>, visit: &mut dyn FnMut(&Table, Option<&Account>, &mut Sums)) {
        self.each_thread(&mut |tables, notes, totals| {
            let counts = |scope: &&Account| match target {
                Target::Totals => scope.reaches_totals,
                Target::Nowhere => false,
                Target::Scope(target) => scope.is_within(target),
            };
            if let Some(scope) = notes.scope.as_deref().filter(counts) {
                visit(&tables.scoped, Some(scope), totals);
            }
            if matches!(target, Target::Totals) {
                visit(&tables.own, None, totals);
            }
        });
    }

    fn each_thread(&mut self, visit: &mut dyn FnMut(&Tables, &mut Locked<'_>, &mut Sums)) {
        let Ledger { totals, buckets } = &mut *self.0;
        for tables in buckets.iter().flat_map(|first| chain(*first)) {
            // SAFETY: the pause holds every lock, and keeps it.
            visit(tables, &mut ManuallyDrop::new(unsafe { tables.assume_locked() }), totals);
        }
    }
}

impl Drop for Paused<'_> {
    fn drop(&mut self) {
        // SAFETY: `new` paused.
        unsafe { self.0.resume() };
    }
}

/// Counts entries toward a scope and its ancestors, or with no scope, toward the totals alone.
pub fn post(scope: Option<&Account>, totals: &mut Sums, entries: &[Entry]) {
    scope.inspect(|scope| scope.post(entries));
    if scope.is_none_or(|scope| scope.reaches_totals) {
        totals.absorb(entries);
    }
}

fn negated(sums: &[Entry]) -> Sums {
    let mut negated = Sums::new();
    sums.iter().for_each(|entry| negated.push(Entry::sum(entry.slot, -entry.value)));
    negated
}

pub fn entries(table: &Table) -> Sums {
    let mut entries = Sums::new();
    table.each(|slot| entries.push(slot.read()));
    entries
}

fn bucket(thread: usize) -> usize {
    // The high bits of a product are the well-mixed ones.
    ((thread as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as usize % BUCKETS
}

fn chain(first: Option<&'static Tables>) -> impl Iterator<Item = &'static Tables> {
    // SAFETY: each link is null or leads to listed tables, and the ledger's lock is held.
    iter::successors(first, |tables| unsafe { tables.next.load(Relaxed).as_ref() })
}
