//! Moves the counts out of a scope's layer, so that another scope can have it.
//!
//! Each count goes to as many as three places:
//!
//! 1. The *next* table, which takes it on toward the scope's ancestors and the totals.
//! 2. The scope's case, if it was counted directly in the scope.
//! 3. The scope's account, if anyone can still read that.

use super::super::host::{PageVec, note_dropped_count};
use super::account::Account;
use super::case::Case;
use super::layer::Layer;
use super::sums::{Cursor, Entry};
use super::table::Table;
use super::totals::Totals;

pub struct Drain<'a> {
    scope: &'a Account,
    /// The inner table of the parent's layer, or else of the base. There is none if the counts end here.
    next: Option<&'a Table>,
    /// The scope whose layer has the next table.
    next_scope: Option<&'a Account>,
    accounts: Accounts,
    totals: &'a Totals,
}

/// The accounts that must get the counts now.
#[derive(Clone, Copy, PartialEq)]
enum Accounts {
    None,
    Own,
    /// The parent does not have the layer above, so no later drain would reach the ancestors.
    OwnAndAncestors,
}

impl<'a> Drain<'a> {
    /// `above` is the layer one less deep, and its scope.
    #[inline]
    pub fn new(
        scope: &'a Account,
        above: Option<(&'a Layer, &'a Account)>,
        base: &'a Layer,
        totals: &'a Totals,
    ) -> Self {
        let parent = above.filter(|(_, above)| scope.is_child_of(above));
        let next = parent.map(|(layer, _)| layer).or(scope.reaches_totals.then_some(base));
        let accounts = if parent.is_none() && scope.has_parent {
            Accounts::OwnAndAncestors
        } else if scope.can_be_read() {
            Accounts::Own
        } else {
            Accounts::None
        };
        Self { scope, next: next.map(|layer| &layer.inner), next_scope: parent.map(|(_, it)| it), accounts, totals }
    }

    /// `buffer` is room for the entries of one table.
    #[inline]
    pub fn empty(&self, layer: &Layer, buffer: &mut PageVec<Entry>) {
        self.empty_table(&layer.own, self.scope.case.filter(|_| self.scope.reaches_totals), buffer);
        if layer.inner.was_ever_used() {
            self.empty_table(&layer.inner, None, buffer);
        }
    }

    #[inline]
    fn empty_table(&self, table: &Table, case: Option<&Case>, buffer: &mut PageVec<Entry>) {
        let mut case = case.map(|case| case.sums(self.totals.round()));
        // If only the case wants them, most entries go straight there, and the buffer gets only those that it lacks.
        let cursor = case.as_mut().filter(|_| self.accounts == Accounts::None).map(|case| case.1.cursor());
        let is_wanted = self.accounts != Accounts::None || cursor.is_some();
        buffer.clear();
        let spill = |entry| self.totals.post(self.next_scope, &[entry]);
        move_entries(table, self.next, cursor.unwrap_or_default(), is_wanted.then_some(buffer), &spill);
        if buffer.is_empty() {
            return;
        }
        case.iter_mut().for_each(|case| case.1.absorb(buffer));
        match self.accounts {
            Accounts::None => {}
            Accounts::Own => self.scope.books().sums.absorb(buffer),
            Accounts::OwnAndAncestors => self.scope.post(buffer),
        }
    }
}

/// Adds each value of a table to the `next` one, or to `spill` if it does not fit there. Also adds it at the `cursor`,
/// or to `rest` if that lacks its slot.
#[inline(never)]
fn move_entries(
    table: &Table,
    next: Option<&Table>,
    mut cursor: Cursor<'_>,
    mut rest: Option<&mut PageVec<Entry>>,
    spill: &dyn Fn(Entry),
) {
    table.array.drain(
        #[inline(always)]
        |entry| {
            if next.is_some_and(|next| !next.absorb(entry)) {
                spill(entry);
            }
            if !cursor.try_fold(entry) && rest.as_mut().is_some_and(|rest| !rest.try_push(entry)) {
                note_dropped_count();
            }
        },
    );
    if !table.wings.is_empty() {
        move_annex_entries(table, next, rest, spill);
    }
}

/// As `move_entries`, for the table's wings. Their entries are in no order, so in `rest` they form a backlog.
#[cold]
fn move_annex_entries(
    table: &Table,
    next: Option<&Table>,
    mut rest: Option<&mut PageVec<Entry>>,
    spill: &dyn Fn(Entry),
) {
    table.wings.each(&mut |entry| {
        if next.is_some_and(|next| !next.absorb(entry)) {
            spill(entry);
        }
        if rest.as_mut().is_some_and(|rest| !rest.try_push(entry.for_backlog())) {
            note_dropped_count();
        }
    });
    table.wings.clear();
}
