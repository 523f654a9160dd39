//! Counters that need no library.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::{COUNTERS, Counters};

/// The baseline: what the work around the updates costs.
pub struct NoCounting;

impl Counters for NoCounting {
    const NAME: &str = "no counting";

    #[inline(always)]
    fn inc(&self, _: usize) {}

    fn total(&self, _: usize) -> u64 {
        0
    }
}

/// LLVM's `TrackingStatistic`, field for field.
#[repr(C)]
struct Tracking {
    _group_name_and_description: [usize; 3],
    value: AtomicU64,
    registered: AtomicBool,
}

impl Tracking {
    #[cold]
    #[inline(never)]
    fn register(&self) {
        self.registered.store(true, Release);
    }
}

static TRACKING: [Tracking; COUNTERS] = [const {
    Tracking { _group_name_and_description: [0; 3], value: AtomicU64::new(0), registered: AtomicBool::new(false) }
}; COUNTERS];

pub struct SharedAtomic;

impl Counters for SharedAtomic {
    const NAME: &str = "shared `AtomicU64`, as in LLVM";

    #[inline(always)]
    fn inc(&self, index: usize) {
        let statistic = &TRACKING[index];
        statistic.value.fetch_add(1, Relaxed);
        if !statistic.registered.load(Acquire) {
            statistic.register();
        }
    }

    fn total(&self, index: usize) -> u64 {
        TRACKING[index].value.load(Relaxed)
    }
}

thread_local! {
    static CELLS: [Cell<u64>; COUNTERS] = const { [const { Cell::new(0) }; COUNTERS] };
}

static FLUSHED_CELLS: [AtomicU64; COUNTERS] = [const { AtomicU64::new(0) }; COUNTERS];

/// The limit: one add to memory, which no other thread can read.
pub struct LocalCell;

impl Counters for LocalCell {
    const NAME: &str = "thread-local `Cell`, the limit †";

    #[inline(always)]
    fn inc(&self, index: usize) {
        CELLS.with(|cells| cells[index].set(cells[index].get() + 1));
    }

    fn flush(&self) {
        for (index, total) in FLUSHED_CELLS.iter().enumerate() {
            total.fetch_add(CELLS.with(|cells| cells[index].take()), Relaxed);
        }
    }

    fn total(&self, index: usize) -> u64 {
        FLUSHED_CELLS[index].load(Relaxed)
    }
}
