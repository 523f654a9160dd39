//! The hot path, and the cold one behind it.

use alloc::string::{String, ToString};
use core::fmt::Display;
use core::panic::Location;
use core::ptr;

use super::engine::{HotRow, Local};
use super::{ENGINE, attempts, cpu, provide_tables, with_local};
use crate::backend::live::{Site, first_count};
use crate::backend::storage::Row;

struct Update<'a> {
    site: &'a Site,
    hot: HotRow,
}

#[inline(always)]
pub fn row(site: &Site) -> impl Row {
    Update { site, hot: hot_row(site) }
}

#[inline(always)]
#[allow(unsafe_code)]
fn hot_row(site: &Site) -> HotRow {
    // SAFETY: every window reaches every hot slot. A row lasts for one update, during which this thread does not end.
    unsafe { HotRow::new(cpu::window(), site.slots.hot()) }
}

type Describe<'a> = &'a mut dyn FnMut() -> Option<String>;

/// Its hot path is that of an increment. During a bisection every counter is parked, so it takes the cold one.
#[inline(always)]
pub fn attempt<D: Display>(site: &Site, place: &Location<'_>, describe: Option<impl FnOnce() -> D>) -> bool {
    if hot_row(site).try_inc(0) {
        return true;
    }
    let place = ptr::from_ref(place).expose_provenance();
    if describe.is_none() {
        return call_cold!(attempt_slowly, site, place, 0) != 0;
    }
    let mut once = describe;
    let mut describe: Describe<'_> = &mut || once.take().map(|describe| describe().to_string());
    call_cold!(attempt_slowly, site, place, (&raw mut describe).expose_provenance() as u64) != 0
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

#[cold]
#[inline(never)]
#[allow(unsafe_code)]
extern "C" fn attempt_slowly(site: &Site, place: usize, describe: u64) -> usize {
    // SAFETY: `attempt` made both from references that outlive this call. The second may be null.
    let (place, mut describe) = unsafe {
        (
            &*ptr::with_exposed_provenance(place),
            ptr::with_exposed_provenance_mut::<Describe<'_>>(describe as usize).as_mut(),
        )
    };
    let is_allowed = attempts::judge(site, place, &mut || describe.as_mut()?());
    if is_allowed {
        add_slowly(site, 0, 1);
    }
    is_allowed.into()
}

#[inline]
fn with_slot(site: &Site, word: usize, update: impl FnOnce(&Local, usize)) {
    with_local(|local| {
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
