//! With no argument, counts on many threads while others read, take and reset. With `race`, has a data race.

mod work;

use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{env, thread};

use stats_runtime::{Format, Remark, Scope, Snapshot, capture, capture_remarks, remarks, reset, snapshot};
use work::{assert_units, stats, unit};

const WORKERS: usize = 4;
const ROUNDS: usize = 40;
/// In all, by `count_everywhere`.
const UNITS: usize = WORKERS * ROUNDS * 5;

static REMARKS: AtomicUsize = AtomicUsize::new(0);

fn main() {
    if env::args().nth(1).as_deref() == Some("race") {
        return race();
    }
    remarks::to_sink("passed", |_: &Remark| _ = REMARKS.fetch_add(1, Relaxed));
    totals_are_exact_under_readers();
    scopes_are_exact_under_resets();
    takes_add_up();
    assert_eq!(stats::BUSY.get(), 0);
    println!("every total is exact");
}

fn totals_are_exact_under_readers() {
    let mut last = 0;
    count_while(&Scope::current(), || {
        let steps = stats::STEPS.get();
        assert!(last <= steps, "fell from {last} to {steps}");
        last = steps;
    });
    assert_units(&snapshot(), UNITS);
    assert_eq!(REMARKS.load(Relaxed), UNITS);
}

fn scopes_are_exact_under_resets() {
    let scope = Scope::new();
    count_while(&scope, reset);
    assert_units(&scope.snapshot(), UNITS);
}

fn takes_add_up() {
    reset();
    let (scope, mut taken) = (Scope::new(), Snapshot::default());
    count_while(&scope, || taken.merge(&scope.take()));
    taken.merge(&scope.take());
    assert_units(&taken, UNITS);
    assert_units(&snapshot(), UNITS);
}

/// Counts `UNITS` in `scope`, while one thread repeats `disturb` and another takes snapshots.
fn count_while(scope: &Scope, mut disturb: impl FnMut() + Send) {
    // Relaxed, so that it orders nothing which the library should.
    let done = AtomicBool::new(false);
    let repeat = |step: &mut dyn FnMut()| {
        while !done.load(Relaxed) {
            step();
            thread::yield_now();
        }
    };
    thread::scope(|threads| {
        threads.spawn(|| repeat(&mut disturb));
        threads.spawn(|| repeat(&mut || _ = black_box((snapshot().render(Format::Record), scope.snapshot()))));
        let workers = [(); WORKERS].map(|()| threads.spawn(|| scope.run(count_everywhere)));
        let outcomes = workers.map(|worker| worker.join());
        done.store(true, Relaxed);
        assert!(outcomes.iter().all(Result::is_ok), "a worker failed");
    });
}

fn count_everywhere() {
    for _ in 0..ROUNDS {
        unit();
        assert_units(&capture(unit).1, 1);
        assert_eq!(capture_remarks(unit).1.len(), 1);

        let shared = Scope::new();
        // This returns while the short thread is still ending.
        thread::scope(|threads| {
            threads.spawn(|| shared.run(unit));
            shared.run(unit);
        });
        assert_units(&shared.snapshot(), 2);
    }
}

/// Proves that the sanitizer is watching.
fn race() {
    static mut UNGUARDED: u64 = 0;
    static WRITTEN: AtomicBool = AtomicBool::new(false);
    // SAFETY: none, on purpose: nothing orders the two writes.
    let write = || unsafe { *black_box(&raw mut UNGUARDED) += 1 };
    thread::scope(|threads| {
        // Dropping the handle of a thread that has finished would order the writes.
        let _writer = threads.spawn(|| {
            write();
            WRITTEN.store(true, Relaxed);
        });
        while !WRITTEN.load(Relaxed) {
            thread::yield_now();
        }
        write();
    });
}
