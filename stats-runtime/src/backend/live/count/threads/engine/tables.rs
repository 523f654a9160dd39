//! All that one thread counts in, and draining it.

use core::ptr;

use super::super::host::{Activity, AtomicPtr, AtomicU64, DEPTHS, PageVec, map, note_dropped_count};
use super::account::{Account, Hold};
use super::case::Case;
use super::ledger::Engine;
use super::spin_lock::SpinLock;
use super::sums::{Cursor, Entry, Sums};
use super::table::Table;

pub struct Tables {
    /// The system's name for the thread. No other living thread has it.
    pub thread: usize,
    /// In the ledger's list, or among the newcomers.
    pub next: AtomicPtr<Tables>,
    /// Layer 0.
    pub totals: Layer,
    /// Held by the thread while it drains, or by a reader. It starts held, so the first drain must go to the ledger.
    pub scoped: SpinLock<Scoped>,
    pub activity: Activity,
    length: usize,
}

pub struct Layer {
    /// What the thread counts while it is at this depth.
    pub own: Table,
    /// What is drained from the layers below.
    pub inner: Table,
}

/// The layers of scopes. That of depth 1 comes first.
pub struct Scoped {
    /// A layer is mapped when it is first needed.
    pub layers: [Option<&'static Layer>; DEPTHS],
    /// A scope keeps its layer after the thread leaves it, so coming back costs no drain.
    scopes: [Option<Hold>; DEPTHS],
    /// No deeper layer has a scope.
    pub deepest: usize,
    /// Room for the entries of one drain.
    drained: PageVec<Entry>,
}

impl Layer {
    fn new(words: &'static [AtomicU64], length: usize) -> Self {
        let (own, inner) = words.split_at(Table::words(length));
        Self { own: Table::new(own, length), inner: Table::new(inner, length) }
    }

    pub fn add_to(&self, sums: &mut Sums) {
        sums.absorb(&self.own.entries());
        sums.absorb(&self.inner.entries());
    }

    /// Leaves every slot untouched.
    pub fn clear(&self) {
        self.own.clear();
        self.inner.clear();
    }
}

impl Tables {
    /// `None` if the system is out of memory.
    pub fn map(length: usize, thread: usize) -> Option<&'static Self> {
        let scoped =
            Scoped { layers: [None; DEPTHS], scopes: [const { None }; DEPTHS], deepest: 0, drained: PageVec::new() };
        map(2 * Table::words(length), |words| Self {
            thread,
            next: AtomicPtr::new(ptr::null_mut()),
            totals: Layer::new(words, length),
            scoped: SpinLock::new(scoped, true),
            activity: Activity::default(),
            length,
        })
    }

    /// How many words were mapped with it, and with each of its layers.
    pub fn words(&self) -> usize {
        2 * Table::words(self.length)
    }
}

impl Scoped {
    /// The layers that have a scope, from the outermost.
    pub fn bound(&self) -> impl Iterator<Item = (&'static Layer, &Account)> {
        (1..=self.deepest).filter_map(|depth| self.at(depth))
    }

    #[inline]
    fn at(&self, depth: usize) -> Option<(&'static Layer, &Account)> {
        let index = depth.checked_sub(1)?;
        Some((self.layers[index]?, self.scopes[index].as_deref()?))
    }

    /// Gives `scope` the layer at a depth, which must be free. `None` if the system is out of memory.
    #[inline]
    pub fn bind(&mut self, depth: usize, scope: &Account, tables: &Tables) -> Option<&'static Layer> {
        let layer = &mut self.layers[depth - 1];
        if layer.is_none() {
            *layer = map(tables.words(), |words| Layer::new(words, tables.length));
        }
        (self.scopes[depth - 1], self.deepest) = (layer.map(|_| scope.share()), depth);
        *layer
    }

    /// Drains and frees the layers from a depth on. No thread may be counting in them.
    #[inline]
    pub fn release(&mut self, depth: usize, tables: &Tables, engine: &Engine) {
        while self.deepest >= depth {
            self.drain(self.deepest, tables, engine);
            self.deepest -= 1;
            self.scopes[self.deepest] = None;
        }
    }

    /// Drains every layer, and leaves every slot untouched. The scopes keep their layers.
    pub fn clear(&mut self, tables: &Tables, engine: &Engine) {
        (1..=self.deepest).rev().for_each(|depth| self.drain(depth, tables, engine));
        self.layers.into_iter().flatten().for_each(Layer::clear);
    }

    fn drain(&mut self, depth: usize, tables: &Tables, engine: &Engine) {
        let Self { layers, scopes, drained, .. } = self;
        let at = |index: usize| Some(((*layers.get(index)?)?, scopes[index].as_deref()?));
        let Some((layer, scope)) = at(depth - 1) else { return };
        // If the parent has the layer above, that passes the counts on. If not, each ancestor gets them now.
        let above = depth.checked_sub(2).and_then(at).filter(|(_, above)| scope.is_child_of(above));
        let next = above.map(|(layer, _)| layer).or(scope.reaches_totals.then_some(&tables.totals));
        let (next, parent) = (next.map(|layer| &layer.inner), above.map(|(_, parent)| parent));
        let owes_ancestors = above.is_none() && scope.has_parent;
        let is_read = owes_ancestors || scope.can_be_read();
        let mut pass_on = |table: &Table, case: Option<&Case>| {
            let mut case = case.map(|case| case.sums(engine.round()));
            // If only the case wants them, most entries go straight there.
            let cursor = case.as_mut().filter(|_| !is_read).map(|case| case.1.cursor());
            let is_wanted = is_read || cursor.is_some();
            drained.clear();
            move_entries(table, next, cursor.unwrap_or_default(), is_wanted.then_some(drained), &|entry| {
                engine.post(parent, &[entry]);
            });
            if !drained.is_empty() {
                case.iter_mut().for_each(|case| case.1.absorb(drained));
                if owes_ancestors {
                    scope.post(drained);
                } else if is_read {
                    scope.books().sums.absorb(drained);
                }
            }
        };
        pass_on(&layer.own, scope.case.filter(|_| scope.reaches_totals));
        if layer.inner.was_ever_used() {
            pass_on(&layer.inner, None);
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
    table.drain(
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
