//! Nested timers, without a stack.
//!
//! A thread keeps two running sums of what it has recorded: self time, over all timers, and total time, for each
//! timer. Whatever they grew by during a call belongs to calls nested in it, and is left out.

use core::cell::Cell;
use core::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::tables::Target;
use super::{ENGINE, LOCAL, update};
use crate::live::Site;
use crate::storage::Lap;

/// `Instant::now` panics there.
const HAS_CLOCK: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

std::thread_local! {
    static SELF_TIME: Cell<u64> = const { Cell::new(0) };
}

pub struct Stopwatch {
    pub site: &'static Site,
    scratch: usize,
    self_time_before: u64,
    total_before: u64,
    start: Option<Instant>,
}

impl Stopwatch {
    #[inline]
    pub fn start(site: &'static Site, scratch: usize) -> Self {
        let total_before = update_total(site, scratch, |total| total);
        Self { site, scratch, self_time_before: SELF_TIME.get(), total_before, start: HAS_CLOCK.then(Instant::now) }
    }

    #[inline]
    pub fn stop(&self) -> Lap {
        let elapsed = self.start.map(|start| start.elapsed()).unwrap_or_default();
        let elapsed = elapsed.as_secs().wrapping_mul(1_000_000_000).wrapping_add(elapsed.subsec_nanos().into());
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
#[inline]
fn update_total(site: &Site, scratch: usize, change: impl FnOnce(u64) -> u64) -> u64 {
    let Some(slot) = update::slot(site, scratch) else { return 0 };
    LOCAL.with(|local| {
        local.scratch(&ENGINE, slot).map_or(0, |cell| {
            let total = change(cell.load(Relaxed));
            cell.store(total, Relaxed);
            total
        })
    })
}
