//! Snapshots of many counters, and reads and memory after many threads.

use std::hint::black_box;
use std::sync::Barrier;
use std::thread;
use std::time::Instant;

use stats_runtime::value::Value;
use stats_runtime::{Counter, capture, snapshot};

use crate::captures::count;
use crate::growth_during;

const READS: u32 = 1000;
const CROWD: usize = 1000;
const SHORT_THREADS: u64 = 100_000;

/// Every counter must have been touched once.
pub fn time_snapshot(declared: &[&'static Counter]) -> u128 {
    let start = Instant::now();
    let all = black_box(snapshot());
    let elapsed = start.elapsed();
    let touched = all.iter().filter(|statistic| *statistic.value() == Value::Counter(1));
    assert_eq!(touched.count(), declared.len(), "wrong snapshot");
    elapsed.as_nanos()
}

pub fn time_read(counter: &Counter) -> f64 {
    let start = Instant::now();
    for _ in 0..READS {
        black_box(counter.get());
    }
    start.elapsed().as_nanos() as f64 / f64::from(READS)
}

/// Threads that are all alive at once, and all gone afterwards.
pub fn growth_over_crowd(touched: &[&'static Counter]) -> i64 {
    let before = touched[0].get();
    let all_counted = Barrier::new(CROWD);
    let work = || {
        count(touched);
        all_counted.wait();
    };
    let growth = growth_during(|| {
        thread::scope(|scope| {
            let crowd: Vec<_> = (0..CROWD).map(|_| scope.spawn(work)).collect();
            crowd.into_iter().for_each(|thread| thread.join().expect("a thread failed"));
        });
    });
    assert_eq!(touched[0].get() - before, CROWD as u64, "wrong total");
    growth
}

/// One thread after another, each of which counts both in a scope and outside it.
pub fn growth_over_short_threads(touched: &[&'static Counter]) -> i64 {
    let work = || {
        count(touched);
        capture(|| count(touched));
    };
    let run = |threads| {
        (0..threads).for_each(|_| thread::scope(|scope| scope.spawn(work).join().expect("a thread failed")));
    };
    // The first threads allocate what the later ones reuse.
    growth_during(|| run(100));
    let before = touched[0].get();
    let growth = growth_during(|| run(SHORT_THREADS));
    assert_eq!(touched[0].get() - before, 2 * SHORT_THREADS, "wrong total");
    growth
}
