//! Moves the counts out of a scope's layer, so that another scope can have it.
//!
//! Each count goes to as many as three places:
//!
//! 1. The *next* table, which takes it on toward the scope's ancestors and the totals.
//! 2. The scope's case, if it was counted directly in the scope.
//! 3. The scope's account, if anyone can still read that.

use super::super::host::{PageVec, note_dropped_count};
use super::case::LiveCase;
use super::layer::Layer;
use super::scope_node::ScopeNode;
use super::sums::{Cursor, SlotValue};
use super::table::SlotTable;
use super::totals::Totals;

pub struct Drain<'a> {
    scope: &'a ScopeNode,
    /// The inner table of the parent's layer, or else of the base. There is none if the counts end here.
    next: Option<&'a SlotTable>,
    /// The scope whose layer has the next table.
    next_scope: Option<&'a ScopeNode>,
    accounts: Recipients,
    totals: &'a Totals,
}

/// The accounts that must get the counts now.
#[derive(Clone, Copy, PartialEq)]
enum Recipients {
    None,
    Own,
    /// The parent does not have the layer above, so no later drain would reach the ancestors.
    OwnAndAncestors,
}

impl<'a> Drain<'a> {
    /// `above` is the layer one less deep, and its scope.
    #[inline]
    pub fn new(
        scope: &'a ScopeNode,
        above: Option<(&'a Layer, &'a ScopeNode)>,
        base: &'a Layer,
        totals: &'a Totals,
    ) -> Self {
        let parent = above.filter(|(_, above)| scope.is_child_of(above));
        let next = parent.map(|(layer, _)| layer).or(scope.reaches_totals.then_some(base));
        let accounts = if parent.is_none() && scope.has_parent {
            Recipients::OwnAndAncestors
        } else if scope.can_be_read() {
            Recipients::Own
        } else {
            Recipients::None
        };
        Self { scope, next: next.map(|layer| &layer.inner), next_scope: parent.map(|(_, it)| it), accounts, totals }
    }

    /// `buffer` is room for the entries of one table.
    #[inline]
    pub fn empty(&self, layer: &Layer, buffer: &mut PageVec<SlotValue>) {
        self.empty_table(&layer.own, self.scope.case.filter(|_| self.scope.reaches_totals), buffer);
        if layer.inner.was_ever_used() {
            self.empty_table(&layer.inner, None, buffer);
        }
    }

    #[inline]
    fn empty_table(&self, table: &SlotTable, case: Option<&LiveCase>, buffer: &mut PageVec<SlotValue>) {
        let mut case = case.map(|case| case.sums(self.totals.round()));
        // If only the case wants them, most entries go straight there, and the buffer gets only those that it lacks.
        let cursor = case.as_mut().filter(|_| self.accounts == Recipients::None).map(|case| case.1.cursor());
        let is_wanted = self.accounts != Recipients::None || cursor.is_some();
        buffer.clear();
        let spill = |item| self.totals.post(self.next_scope, &[item]);
        move_entries(table, self.next, cursor.unwrap_or_default(), is_wanted.then_some(buffer), &spill);
        if buffer.is_empty() {
            return;
        }
        case.iter_mut().for_each(|case| case.1.absorb(buffer));
        match self.accounts {
            Recipients::None => {}
            Recipients::Own => self.scope.own().sums.absorb(buffer),
            Recipients::OwnAndAncestors => self.scope.post(buffer),
        }
    }
}

/// Adds each value of a table to the `next` one, or to `spill` if it does not fit there. Also adds it at the `cursor`,
/// or to `rest` if that lacks its slot.
#[inline(never)]
fn move_entries(
    table: &SlotTable,
    next: Option<&SlotTable>,
    mut cursor: Cursor<'_>,
    mut rest: Option<&mut PageVec<SlotValue>>,
    spill: &dyn Fn(SlotValue),
) {
    table.array.drain(
        #[inline(always)]
        |item| {
            if next.is_some_and(|next| !next.absorb(item)) {
                spill(item);
            }
            if !cursor.try_fold(item) && rest.as_mut().is_some_and(|rest| !rest.try_push(item)) {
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
    table: &SlotTable,
    next: Option<&SlotTable>,
    mut rest: Option<&mut PageVec<SlotValue>>,
    spill: &dyn Fn(SlotValue),
) {
    table.wings.each(&mut |item| {
        if next.is_some_and(|next| !next.absorb(item)) {
            spill(item);
        }
        if rest.as_mut().is_some_and(|rest| !rest.try_push(item.for_backlog())) {
            note_dropped_count();
        }
    });
    table.wings.clear();
}
