//! An allocation and its release, through each counting allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::marker::PhantomData;

use stats_runtime::__private::{AllocationCounts, Counting};
use stats_runtime::{Counter, Gauge, statistic};

use crate::Result;
use crate::harness::Entrant;
use crate::harness::operation::{counted, print_race, repeat};

const CALLS: u64 = 2000;

#[statistic(group = "allocations")]
mod stats {
    pub static CALLS: super::Counter;
    pub static BYTES: super::Counter;
    pub static HELD: super::Gauge;
}

/// What `count_allocations!` installs. As this program's allocator, it would slow every other section.
static OURS: Counting<System, Statics> = Counting(System, PhantomData);
static HOTPATH: hotpath::CountingAllocator = hotpath::CountingAllocator::new();

enum Statics {}

impl AllocationCounts for Statics {
    fn statics() -> (&'static Counter, &'static Counter, &'static Gauge) {
        (&stats::CALLS, &stats::BYTES, &stats::HELD)
    }
}

#[inline(always)]
fn round_trip(allocator: &impl GlobalAlloc) {
    let layout = Layout::new::<[u64; 8]>();
    // SAFETY: the layout has a size, and the block goes back to the allocator that it came from.
    unsafe {
        let block = black_box(allocator.alloc(layout));
        assert!(!block.is_null());
        allocator.dealloc(block, layout);
    }
}

fn through(name: &'static str, allocator: &'static (impl GlobalAlloc + Sync)) -> Entrant<'static> {
    Entrant::new(name, move |workers, _| {
        Some(workers.time(|| repeat(CALLS, |_| round_trip(allocator)))? / CALLS as f64)
    })
}

pub fn run() -> Result {
    let _profiler = dhat::Profiler::builder().testing().build();
    let entrants = [
        through("The system's", &System),
        counted("**`count_allocations!`**", CALLS, |_| round_trip(&OURS), || stats::CALLS.get()),
        through("hotpath, which keeps no peak", &HOTPATH),
        counted(
            "dhat, which keeps each stack",
            8,
            |_| round_trip(&dhat::Alloc),
            || dhat::HeapStats::get().total_blocks,
        ),
    ];
    print_race("Allocator", &entrants)
}
