//! A timer, against the two clock reads that any timer needs.

use std::hint::black_box;
use std::time::Instant;

use stats_runtime::{Timer, statistic};

use crate::Result;
use crate::harness::Entrant;
use crate::harness::operation::{counted, print_race, repeat};

const CALLS: u64 = 2000;

#[statistic(group = "timer")]
static PASS: Timer;

fn clock_reads(name: &'static str, read: impl Fn(u64) + Copy + Sync + 'static) -> Entrant<'static> {
    Entrant::new(name, move |workers, _| Some(workers.time(|| repeat(CALLS, read))? / CALLS as f64))
}

pub fn run() -> Result {
    let entrants = [
        clock_reads("`Instant::now()`, twice", |_| _ = black_box((Instant::now(), Instant::now()))),
        clock_reads("`Instant::now().elapsed()`", |_| _ = black_box(Instant::now().elapsed())),
        counted("**`Timer`**, started and dropped", CALLS, |_| drop(PASS.start()), || PASS.get().calls),
    ];
    print_race("Timing", &entrants)
}
