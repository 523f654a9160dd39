//! Moves the counts out of a scope's layer, so that another scope can have it.
//!
//! Each count goes to as many as three places:
//!
//! 1. The *next* table, from which it later moves on to the scope's ancestors and the totals.
//! 2. The scope's aggregate, if the count was made directly in the scope.
//! 3. The scope's node, if anyone can still read the scope.

use super::super::host::{PageVec, note_dropped_count};
use super::aggregate::Aggregate;
use super::layer::Layer;
use super::scope_node::ScopeNode;
use super::sums::{Cursor, SlotValue};
use super::table::SlotTable;
use super::totals::Totals;

pub struct Drain<'a> {
    scope: &'a ScopeNode,
    /// The inner table of the parent's layer, or else of the base layer. `None` if the counts do not reach the totals
    /// and the parent has no layer here.
    next: Option<&'a SlotTable>,
    /// The scope whose layer has the next table.
    next_scope: Option<&'a ScopeNode>,
    recipients: Recipients,
    totals: &'a Totals,
}

/// Which scope nodes must receive the counts during this drain.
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
        let recipients = if parent.is_none() && scope.has_parent {
            Recipients::OwnAndAncestors
        } else if scope.can_be_read() {
            Recipients::Own
        } else {
            Recipients::None
        };
        Self { scope, next: next.map(|layer| &layer.inner), next_scope: parent.map(|(_, it)| it), recipients, totals }
    }

    /// Drains both tables of the layer. `buffer` is scratch space for the values of one table.
    #[inline]
    pub fn empty(&self, layer: &Layer, buffer: &mut PageVec<SlotValue>) {
        let aggregate = self.scope.aggregate.filter(|_| self.scope.reaches_totals);
        self.empty_table(&layer.own, aggregate.map(AsRef::as_ref), buffer);
        if layer.inner.was_ever_used() {
            self.empty_table(&layer.inner, None, buffer);
        }
    }

    #[inline]
    fn empty_table(&self, table: &SlotTable, aggregate: Option<&Aggregate>, buffer: &mut PageVec<SlotValue>) {
        let mut aggregate = aggregate.map(|aggregate| aggregate.lock(self.totals.round()));
        // If no node needs the values, those whose slots the aggregate already has are added to it in place. Only the
        // rest go through the buffer.
        let cursor = aggregate.as_mut().filter(|_| self.recipients == Recipients::None).map(|it| it.sums.cursor());
        let is_wanted = self.recipients != Recipients::None || cursor.is_some();
        buffer.clear();
        let spill = |item| self.totals.post(self.next_scope, &[item]);
        move_values(table, self.next, cursor.unwrap_or_default(), is_wanted.then_some(buffer), &spill);
        if buffer.is_empty() {
            return;
        }
        if let Some(aggregate) = &mut aggregate {
            aggregate.sums.absorb(buffer);
        }
        match self.recipients {
            Recipients::None => {}
            Recipients::Own => self.scope.own().sums.absorb(buffer),
            Recipients::OwnAndAncestors => self.scope.post(buffer),
        }
    }
}

/// Empties a table, and adds each of its values in two places:
///
/// - to the `next` table, or through `spill` if it does not fit there;
/// - at the `cursor`, or to `rest` if the cursor's sums do not have that slot.
#[inline(never)]
fn move_values(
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
        move_annex_values(table, next, rest, spill);
    }
}

/// As `move_values`, for the table's wings. Their values come in no order, so they are marked as a backlog in `rest`.
#[cold]
fn move_annex_values(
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
