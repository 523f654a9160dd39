//! One thread's layers for nested scopes, and which scope has each.

use core::mem;
use core::ptr::NonNull;

use super::super::host::{DEPTHS, PageVec, map};
use super::drain::Drain;
use super::layer::Layer;
use super::scope_node::{Hold, ScopeNode};
use super::sums::SlotValue;
use super::totals::Totals;

/// In each array, index 0 is depth 1. The layer of depth 0 is `ThreadStore::base`.
pub struct Stack {
    /// A layer is mapped when it is first needed. The last is the *spare*, which no scope has.
    layers: [Option<&'static Layer>; DEPTHS + 1],
    /// A scope keeps its layer after the thread leaves it, so coming back costs no drain.
    scopes: [Option<Hold>; DEPTHS],
    /// The deepest layer that may have a scope.
    pub deepest: usize,
    /// Scratch space for a drain.
    buffer: PageVec<SlotValue>,
}

impl Stack {
    pub fn new() -> Self {
        Self { layers: [None; DEPTHS + 1], scopes: [const { None }; DEPTHS], deepest: 0, buffer: PageVec::new() }
    }

    /// The layers that have a scope, from the outermost.
    pub fn bound(&self) -> impl Iterator<Item = (&'static Layer, &ScopeNode)> {
        self.layers.iter().zip(&self.scopes).take(self.deepest).filter_map(|(layer, scope)| layer.zip(scope.as_deref()))
    }

    /// Gives `scope` the layer at a depth, which must be free. `None` if the system is out of memory.
    #[inline]
    pub fn bind(&mut self, depth: usize, scope: &ScopeNode, length: usize) -> Option<&'static Layer> {
        let layer = self.mapped(depth - 1, length);
        self.scopes[depth - 1] = layer.map(|_| scope.share());
        self.deepest = depth;
        layer
    }

    /// An empty layer, for the thread to count in while its own is drained. `None` if the system is out of memory.
    pub fn spare(&mut self, length: usize) -> Option<&'static Layer> {
        self.mapped(DEPTHS, length)
    }

    /// Puts the spare at a depth that is free. The drained layer that was there becomes the spare.
    pub fn swap_with_spare(&mut self, depth: usize) {
        self.layers.swap(depth - 1, DEPTHS);
    }

    #[inline]
    fn mapped(&mut self, index: usize, length: usize) -> Option<&'static Layer> {
        let layer = &mut self.layers[index];
        if layer.is_none() {
            *layer = map(Layer::words(length), |words| Layer::new(words, length));
        }
        *layer
    }

    /// Drains the layers from a depth on, and takes them from their scopes. No thread may be counting in them.
    #[inline]
    pub fn release(&mut self, depth: usize, base: &Layer, totals: &Totals) {
        while self.deepest >= depth {
            self.drain(self.deepest, base, totals);
            self.deepest -= 1;
            self.scopes[self.deepest] = None;
        }
    }

    /// Drains every layer, and leaves every slot untouched. The scopes keep their layers.
    pub fn clear(&mut self, base: &Layer, totals: &Totals) {
        for depth in (1..=self.deepest).rev() {
            self.drain(depth, base, totals);
        }
        for layer in self.layers.into_iter().flatten() {
            layer.clear();
        }
    }

    /// Hands over the layers for the caller to unmap. They must all have been released.
    pub fn take_layers(&mut self) -> [Option<NonNull<Layer>>; DEPTHS + 1] {
        mem::replace(&mut self.layers, [None; DEPTHS + 1]).map(|layer| layer.map(NonNull::from))
    }

    fn drain(&mut self, depth: usize, base: &Layer, totals: &Totals) {
        let Self { layers, scopes, buffer, .. } = self;
        let at = |depth: usize| {
            let index = depth.checked_sub(1)?;
            layers.get(index)?.zip(scopes[index].as_deref())
        };
        if let Some((layer, scope)) = at(depth) {
            Drain::new(scope, at(depth - 1), base, totals).empty(layer, buffer);
        }
    }
}
