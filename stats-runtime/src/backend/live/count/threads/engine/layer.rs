//! The two tables of one depth of nested scopes.

use super::super::host::AtomicU64;
use super::array::Array;
use super::sums::Sums;
use super::table::SlotTable;

pub struct Layer {
    /// What the thread counts while it is at this depth.
    pub own: SlotTable,
    /// What has been drained from deeper layers.
    pub inner: SlotTable,
}

impl Layer {
    /// How many words a layer of `length` slots takes.
    pub fn words(length: usize) -> usize {
        2 * Array::words(length)
    }

    /// `words` must be all zero, and as long as `Self::words(length)`.
    pub fn new(words: &'static [AtomicU64], length: usize) -> Self {
        let (own, inner) = words.split_at(Array::words(length));
        Self { own: SlotTable::new(own, length), inner: SlotTable::new(inner, length) }
    }

    pub fn add_to(&self, sums: &mut Sums) {
        sums.absorb(&self.own.items());
        sums.absorb(&self.inner.items());
    }

    /// Leaves every slot untouched.
    pub fn clear(&self) {
        self.own.clear();
        self.inner.clear();
    }
}
