//! Adding up what all threads have counted.

use core::ops::Range;
use core::{mem, ptr};

use super::super::host::AggregateOwner;
use super::super::host::Ordering::Relaxed;
use super::layer::Layer;
use super::scope_node::{ScopeNode, Target};
use super::sums::{SlotValue, Sums};
use super::thread_list::Paused;

impl Paused<'_> {
    /// The value of a scope or of the totals.
    pub fn read(&self, target: Target<&ScopeNode>) -> Sums {
        let mut sums = Sums::new();
        self.with_sums(target, |own| sums.absorb(own));
        self.each_layer(target, &mut |layer, _| layer.add_to(&mut sums));
        sums
    }

    /// Adds the values of some aggregates to `sums`, with what is still on its way to them in threads' layers.
    pub fn add_aggregates<'a>(&self, wanted: impl Iterator<Item = &'a AggregateOwner> + Clone, sums: &mut Sums) {
        for aggregate in wanted.clone() {
            sums.absorb(&aggregate.as_ref().lock(self.engine.totals.round()).sums);
        }
        self.each_thread(&mut |_, stack| {
            for (layer, scope) in stack.bound().filter(|(_, scope)| scope.reaches_totals) {
                if scope.aggregate.is_some_and(|own| wanted.clone().any(|aggregate| ptr::eq(own, aggregate))) {
                    sums.absorb(&layer.own.items());
                }
            }
        });
    }

    /// The totals of a range of ordinary slots, such as those of one statistic.
    pub fn read_slots(&self, slots: Range<usize>) -> Sums {
        let mut sums = Sums::new();
        self.with_sums(Target::Totals, |totals| {
            totals.settle();
            let [start, end] = [slots.start, slots.end].map(|slot| totals.partition_point(|item| item.slot() < slot));
            sums.absorb(&totals[start..end]);
        });
        self.each_layer(Target::Totals, &mut |layer, _| {
            let items = slots.clone().flat_map(|slot| [layer.own.array.read(slot), layer.inner.array.read(slot)]);
            items.flatten().for_each(|item| sums.absorb(&[item]));
        });
        sums
    }

    /// The total of one slot that is a sum, which may be in an annex.
    pub fn read_sum(&self, slot: usize) -> i128 {
        let mut sum = 0;
        self.with_sums(Target::Totals, |totals| {
            totals.settle();
            if let Ok(index) = totals.binary_search_by_key(&slot, SlotValue::slot) {
                sum = totals[index].value;
            }
        });
        self.each_layer(Target::Totals, &mut |layer, _| {
            for table in [&layer.own, &layer.inner] {
                if let Some(item) = table.array.read(slot).or_else(|| table.wings.read(slot)) {
                    sum += item.value;
                }
            }
        });
        sum
    }

    /// Reads a target and starts it again from nothing. Its ancestors and descendants keep their values.
    pub fn take(&self, target: Target<&ScopeNode>) -> Sums {
        self.each_layer(target, &mut |layer, scope| {
            self.engine.totals.post_own(scope, &layer.own.array.take_extremes());
            self.engine.totals.post(scope, &layer.inner.array.take_extremes());
        });
        // Aggregates are parts of the totals, so they start again with the totals.
        let is_reset = matches!(target, Target::Totals);
        self.engine.totals.round.fetch_add(is_reset.into(), Relaxed);

        // Only a table's own thread may write its sums. So they stay in the tables, and the target gets their negation
        // to cancel them.
        let mut in_tables = Sums::new();
        self.each_layer(target, &mut |layer, scope| {
            let own = layer.own.sums();
            if let Some(aggregate) = scope.and_then(|scope| scope.aggregate).filter(|_| is_reset) {
                aggregate.as_ref().absorb(self.engine.totals.round(), &own.negated());
            }
            in_tables.absorb(&own);
            in_tables.absorb(&layer.inner.sums());
        });
        let mut taken = Sums::new();
        self.with_sums(target, |own| taken = mem::replace(own, in_tables.negated()));
        taken.absorb(&in_tables);
        taken
    }

    /// Gives `access` the part of a target's value that is in no table.
    fn with_sums(&self, target: Target<&ScopeNode>, access: impl FnOnce(&mut Sums)) {
        match target {
            Target::Nowhere => {}
            Target::Scope(node) => access(&mut node.own().sums),
            Target::Totals => access(&mut self.engine.totals.sums.lock()),
        }
    }

    /// Visits each layer that counts toward `target`, with the scope that the layer belongs to.
    fn each_layer(&self, target: Target<&ScopeNode>, visit: &mut dyn FnMut(&Layer, Option<&ScopeNode>)) {
        let counts = |scope: &ScopeNode| match target {
            Target::Totals => scope.reaches_totals,
            Target::Nowhere => false,
            Target::Scope(target) => scope.is_within(target),
        };
        self.each_thread(&mut |store, stack| {
            for (layer, scope) in stack.bound().filter(|(_, scope)| counts(scope)) {
                visit(layer, Some(scope));
            }
            if matches!(target, Target::Totals) {
                visit(&store.base, None);
            }
        });
    }
}
