//! The hot path, and the cold one behind it.

use super::tables::{HotRow, Local, Target};
use super::{ENGINE, LOCAL, prepare};
use crate::backend::live::{Site, first_count, registry};
use crate::backend::storage::Row;

struct Update<'a> {
    site: &'a Site,
    hot: HotRow,
}

#[inline]
pub fn row(site: &Site) -> impl Row {
    #[allow(unsafe_code)]
    // SAFETY: a row lasts for one update, during which this thread does not end.
    let hot = LOCAL.with(|local| unsafe { local.hot_row(&site.words) });
    Update { site, hot }
}

impl Row for Update<'_> {
    #[inline]
    fn add(&self, word: usize, amount: u64) {
        if !self.hot.try_add(word, amount) {
            add_slowly(self.site, word, amount);
        }
    }

    #[inline]
    fn inc(&self, word: usize) {
        if !self.hot.try_inc(word) {
            add_slowly(self.site, word, 1);
        }
    }

    #[inline]
    fn raise(&self, word: usize, rank: u64) {
        if !self.hot.try_raise(word, rank) {
            raise_slowly(self.site, word, rank);
        }
    }

    #[inline]
    fn has_reached(&self, word: usize, rank: u64) -> bool {
        self.hot.has_reached(word, rank)
    }

    /// Nothing follows a cold call, so the hot path saves no registers.
    #[inline]
    fn add_and_inc(&self, word: usize, amount: u64, other: usize) {
        if self.hot.try_add(word, amount) {
            self.inc(other);
        } else {
            add_and_inc_slowly(self.site, word, amount, other);
        }
    }
}

// `extern "C"` promises not to unwind, so callers need no landing pad.
#[cold]
#[inline(never)]
extern "C" fn add_slowly(site: &Site, word: usize, amount: u64) {
    if let Some(slot) = slot(site, word) {
        with_table(|local| local.add(&ENGINE, slot, amount));
    }
}

#[cold]
#[inline(never)]
extern "C" fn add_and_inc_slowly(site: &Site, word: usize, amount: u64, other: usize) {
    add_slowly(site, word, amount);
    add_slowly(site, other, 1);
}

#[cold]
#[inline(never)]
extern "C" fn raise_slowly(site: &Site, word: usize, rank: u64) {
    if let Some(slot) = slot(site, word) {
        with_table(|local| local.raise(&ENGINE, slot, rank));
    }
}

#[inline]
fn with_table(update: impl FnOnce(&Local)) {
    LOCAL.with(|local| {
        prepare(local, local.target());
        update(local);
        if local.target() != Target::Nowhere {
            first_count::note();
        }
    });
}

/// `None` if the system is out of memory.
#[inline]
pub fn slot(site: &Site, word: usize) -> Option<usize> {
    let first = site.words.first().or_else(|| {
        registry::register(site.this);
        ENGINE.place(&site.words, site.shape.width, site.this)
    })?;
    (word < site.shape.width).then_some(first + word)
}
