//! The hot path, and the cold one behind it.

use super::engine::{HotRow, Local};
use super::{ENGINE, LOCAL, cpu, provide_tables};
use crate::backend::live::{Site, first_count};
use crate::backend::storage::Row;

struct Update<'a> {
    site: &'a Site,
    hot: HotRow,
}

#[inline(always)]
pub fn row(site: &Site) -> impl Row {
    #[allow(unsafe_code)]
    // SAFETY: every window reaches every hot slot. A row lasts for one update, during which this thread does not end.
    let hot = unsafe { HotRow::new(cpu::window(), site.slots.hot()) };
    Update { site, hot }
}

impl Row for Update<'_> {
    #[inline]
    fn add(&self, word: usize, amount: u64) {
        if !self.hot.try_add(word, amount) {
            call_cold!(add_slowly, self.site, word, amount);
        }
    }

    #[inline]
    fn inc(&self, word: usize) {
        if !self.hot.try_inc(word) {
            call_cold!(add_slowly, self.site, word, 1);
        }
    }

    #[inline]
    fn raise(&self, word: usize, rank: u64) {
        if !self.hot.try_raise(word, rank) {
            call_cold!(raise_slowly, self.site, word, rank);
        }
    }

    #[inline]
    fn has_reached(&self, word: usize, rank: u64) -> bool {
        self.hot.has_reached(word, rank)
    }
}

// `extern "C"` promises not to unwind, so callers need no landing pad.
#[cold]
#[inline(never)]
extern "C" fn add_slowly(site: &Site, word: usize, amount: u64) {
    with_slot(site, word, |local, slot| local.add(&ENGINE, slot, amount));
}

#[cold]
#[inline(never)]
extern "C" fn raise_slowly(site: &Site, word: usize, rank: u64) {
    with_slot(site, word, |local, slot| local.raise(&ENGINE, slot, rank));
}

#[inline]
fn with_slot(site: &Site, word: usize, update: impl FnOnce(&Local, usize)) {
    LOCAL.with(|local| {
        if local.counts() && word < site.shape.width {
            let first = site.slots.first().unwrap_or_else(|| {
                site.enlist();
                super::assign_slots(site)
            });
            provide_tables(local);
            update(local, first + word);
            first_count::note();
        }
    });
}
