//! Which tables exist, where each one counts, and what has been moved out of them.
//!
//! The value of the totals, or of a scope, is its own sums plus every table that counts in it or in a scope below it.

use core::ops::Range;
use core::{iter, mem, ptr};

use super::super::host::{SystemVec, system_vec};
use super::sums::{Entry, Rule, Sums};
use super::table::Table;

/// Where updates count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Totals,
    Nowhere,
    /// A scope, and through it its ancestors. The serial number tells it from a later scope at the same index.
    Scope {
        index: usize,
        serial: u64,
    },
}

/// The books of one scope.
struct Account {
    serial: u64,
    parent: Target,
    /// The handles, child scopes and tables that refer to it.
    holders: usize,
    sums: Sums,
}

pub struct Ledger {
    totals: Sums,
    accounts: SystemVec<Account>,
    vacant: SystemVec<usize>,
    tables: SystemVec<(&'static Table, Target)>,
}

impl Ledger {
    pub const fn new() -> Self {
        Self { totals: Sums::new(), accounts: system_vec(), vacant: system_vec(), tables: system_vec() }
    }

    /// A new scope, to be given to `release` once.
    pub fn open(&mut self, parent: Target) -> Target {
        let parent = self.hold(parent);
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.accounts.push(Account { serial: 0, parent, holders: 0, sums: Sums::new() });
            self.accounts.len() - 1
        });
        let account = &mut self.accounts[index];
        (account.parent, account.holders) = (parent, 1);
        Target::Scope { index, serial: account.serial }
    }

    /// Keeps a scope until `release`, and returns what was held.
    pub fn hold(&mut self, target: Target) -> Target {
        let target = self.resolve(target);
        if let Target::Scope { index, .. } = target {
            self.accounts[index].holders += 1;
        }
        target
    }

    pub fn release(&mut self, mut target: Target) {
        while let Target::Scope { index, .. } = target {
            let account = &mut self.accounts[index];
            account.holders -= 1;
            if account.holders > 0 {
                return;
            }
            account.serial += 1;
            account.sums = Sums::new();
            target = account.parent;
            self.vacant.push(index);
        }
    }

    /// Lists an empty table, or one that has only counted toward `target`.
    pub fn bind(&mut self, table: &'static Table, target: Target) {
        let target = self.hold(target);
        self.tables.push((table, target));
    }

    /// For the table's own thread: moves its values to where it counts, and takes it off the list.
    pub fn unbind(&mut self, table: &Table) {
        if let Some(position) = self.tables.iter().position(|(listed, _)| ptr::eq(*listed, table)) {
            let (_, target) = self.tables.swap_remove(position);
            self.post(target, || table.touched().map(|slot| slot.read()));
            self.release(target);
        }
    }

    /// For a process that has one thread left.
    pub fn unbind_all(&mut self) {
        while let Some(&(table, _)) = self.tables.first() {
            self.unbind(table);
        }
    }

    /// Counts entries, which are in order of slot, toward a target and its ancestors.
    pub fn post<I: Iterator<Item = Entry>>(&mut self, target: Target, entries: impl Fn() -> I) {
        let mut target = self.resolve(target);
        while let Some(sums) = self.sums_mut(target) {
            sums.absorb(entries());
            target = self.parent(target);
        }
    }

    pub fn read(&self, target: Target) -> Sums {
        let mut sums = match target {
            Target::Totals => self.totals.clone(),
            Target::Nowhere => return Sums::new(),
            Target::Scope { index, .. } => self.accounts[index].sums.clone(),
        };
        for (table, _) in self.tables_in(target) {
            sums.absorb(table.touched().map(|slot| slot.read()));
        }
        sums
    }

    /// Part of the totals.
    pub fn read_slots(&self, slots: Range<usize>) -> Sums {
        let mut sums = Sums::new();
        sums.absorb(self.totals.starting_at(slots.start).take_while(|entry| entry.slot < slots.end));
        for (table, _) in self.tables_in(Target::Totals) {
            sums.absorb(slots.clone().filter_map(|slot| Some(table.touched_slot(slot)?.read())));
        }
        sums
    }

    /// Reads a target and starts it again from nothing. Its ancestors and descendants keep their values.
    pub fn take(&mut self, target: Target) -> Sums {
        let mut in_tables = Sums::new();
        let mut tables = system_vec();
        tables.extend(self.tables_in(target));
        for (table, counts_in) in tables {
            let mut extremes = Sums::new();
            extremes.absorb(table.touched().filter_map(|slot| slot.steal_extreme()));
            self.post(counts_in, || extremes.iter());
            let entries = table.touched().map(|slot| slot.read());
            in_tables.absorb(entries.filter(|entry| entry.rule == Rule::Sum));
        }

        // The sums stay in the tables, and are cancelled here.
        let mut baseline = Sums::new();
        baseline.absorb(in_tables.iter().map(|entry| Entry::sum(entry.slot, -entry.value)));
        let mut taken = self.sums_mut(target).map_or(Sums::new(), |sums| mem::replace(sums, baseline));
        taken.absorb(in_tables.iter());
        taken
    }

    /// A guard that was leaked or dropped out of order can leave a thread in a scope that is gone. What it counts
    /// there still belongs in the totals.
    fn resolve(&self, target: Target) -> Target {
        match target {
            Target::Scope { index, serial } if self.accounts[index].serial != serial => Target::Totals,
            _ => target,
        }
    }

    fn parent(&self, target: Target) -> Target {
        match target {
            Target::Scope { index, .. } => self.accounts[index].parent,
            Target::Totals | Target::Nowhere => Target::Nowhere,
        }
    }

    fn sums_mut(&mut self, target: Target) -> Option<&mut Sums> {
        match target {
            Target::Totals => Some(&mut self.totals),
            Target::Nowhere => None,
            Target::Scope { index, .. } => Some(&mut self.accounts[index].sums),
        }
    }

    fn tables_in(&self, target: Target) -> impl Iterator<Item = (&'static Table, Target)> {
        self.tables.iter().copied().filter(move |(_, counts_in)| {
            let lineage = iter::successors(Some(*counts_in), |child| Some(self.parent(*child)));
            lineage.take_while(|ancestor| *ancestor != Target::Nowhere).any(|ancestor| ancestor == target)
        })
    }
}
