//! Nested timers, without a stack.
//!
//! A thread keeps two running sums of what it has recorded: self time, over all timers, and total time, for each
//! timer. Whatever they grew by during a call belongs to calls nested in it, and is left out.

use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;

use super::tables::{Local, Target};
use super::{ENGINE, LOCAL, prepare, update};
use crate::backend::live::atomic::AtomicU64;
use crate::backend::live::{Site, sys};
use crate::backend::storage::Lap;

std::thread_local! {
    static SELF_TIME: Cell<u64> = const { Cell::new(0) };
}

pub struct Stopwatch {
    pub site: &'static Site,
    scratch: usize,
    self_time_before: u64,
    total_before: u64,
    start: u64,
}

impl Stopwatch {
    #[inline]
    pub fn start(site: &'static Site, scratch: usize) -> Self {
        let total_before = update_total(site, scratch, |total| total);
        Self { site, scratch, self_time_before: SELF_TIME.get(), total_before, start: sys::nanoseconds() }
    }

    #[inline]
    pub fn stop(&self) -> Lap {
        let elapsed = sys::nanoseconds().saturating_sub(self.start);
        // A call that counts nowhere must not take its time away from the one around it.
        if LOCAL.with(|local| local.target()) == Target::Nowhere {
            return Lap::default();
        }
        let unclaimed = |before: u64, now: u64| elapsed.saturating_sub(now.wrapping_sub(before));

        let self_ns = unclaimed(self.self_time_before, SELF_TIME.get());
        SELF_TIME.set(SELF_TIME.get().wrapping_add(self_ns));
        let mut total_ns = elapsed;
        update_total(self.site, self.scratch, |total| {
            total_ns = unclaimed(self.total_before, total);
            total.wrapping_add(total_ns)
        });
        Lap { total_ns, self_ns }
    }
}

/// Changes this thread's running total for a timer, and returns it. A thread that has ended has none.
#[inline(always)]
fn update_total(site: &Site, scratch: usize, change: impl FnOnce(u64) -> u64) -> u64 {
    #[cold]
    fn find<'a>(local: &'a Local, site: &Site, scratch: usize) -> Option<&'a AtomicU64> {
        prepare(local, Target::Totals);
        local.scratch(&ENGINE, update::slot(site, scratch)?)
    }
    LOCAL.with(|local| {
        local.hot_scratch(&site.words, scratch).or_else(|| find(local, site, scratch)).map_or(0, |cell| {
            let total = change(cell.load(Relaxed));
            cell.store(total, Relaxed);
            total
        })
    })
}
