//! Captures that touch five counters, in a program that declares many more.

use std::time::Instant;

use stats_runtime::{Counter, capture, reset};

use crate::growth_during;

const TOUCHED: usize = 5;
const TIMED: u32 = 100;
const REPEATS: u32 = 1_000_000;

/// Five counters that are far apart, so that they share no cache line.
pub fn pick(declared: &[&'static Counter]) -> Vec<&'static Counter> {
    declared.iter().copied().step_by(declared.len() / TOUCHED).collect()
}

pub fn count(counters: &[&'static Counter]) {
    for counter in counters {
        counter.inc();
    }
}

pub fn time(touched: &[&'static Counter]) -> f64 {
    let before = touched[0].get();
    let start = Instant::now();
    for _ in 0..TIMED {
        std::hint::black_box(capture(|| count(touched)));
    }
    let elapsed = start.elapsed();
    assert_eq!(touched[0].get() - before, u64::from(TIMED), "wrong total");
    checked_capture(touched);
    elapsed.as_nanos() as f64 / f64::from(TIMED)
}

pub fn checked_capture(touched: &[&'static Counter]) {
    let ((), captured) = capture(|| count(touched));
    assert!(touched.iter().all(|&counter| captured.value(counter) == 1), "the capture miscounted");
}

pub fn checked_reset(touched: &[&'static Counter]) {
    reset();
    count(touched);
    assert_eq!(touched[0].get(), 1, "wrong total after a reset");
}

pub fn growth_over(step: impl Fn()) -> i64 {
    // The first steps allocate what the later ones reuse.
    growth_during(|| (0..1000).for_each(|_| step()));
    growth_during(|| (0..REPEATS).for_each(|_| step()))
}
