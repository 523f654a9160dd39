//! `reset()` is global, so these tests have a binary to themselves and take turns.

mod support;

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use stats_runtime::{Counter, Max, Min, reset, snapshot, statistic};
use support::{if_on, when_on};

const ROUNDS: u32 = 200;

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Resets again and again while a thread calls `update(1)`, `update(2)` and so on.
///
/// Returns for each round what `read` gave, and how far the writer had come at each stage.
fn reset_against_writer<T>(update: impl Fn(u64) + Sync, read: impl Fn() -> T) -> Vec<Round<T>> {
    let (finished, stop) = (AtomicU64::new(0), AtomicBool::new(false));
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for step in (1..).take_while(|_| !stop.load(SeqCst)) {
                update(step);
                finished.store(step, SeqCst);
                // Lets the other thread in when the two share a core.
                if step % 4096 == 0 {
                    thread::yield_now();
                }
            }
        });
        let round = |_| {
            let before_reset = finished.load(SeqCst);
            reset();
            let after_reset = finished.load(SeqCst);
            while finished.load(SeqCst) < after_reset + 2 && !writer.is_finished() {
                thread::yield_now();
            }
            let before_read = finished.load(SeqCst);
            let value = read();
            let after_read = finished.load(SeqCst);
            Round { before_reset, after_reset, before_read, value, after_read }
        };
        let rounds = (0..ROUNDS).map(round).collect();
        stop.store(true, SeqCst);
        rounds
    })
}

/// The writer's last finished step at each stage. The next step may be under way.
#[derive(Debug)]
struct Round<T> {
    before_reset: u64,
    after_reset: u64,
    before_read: u64,
    value: T,
    after_read: u64,
}

#[test]
fn a_busy_counter_loses_earlier_updates_and_keeps_later_ones() {
    #[statistic]
    static BUSY: Counter;
    let _turn = take_turn();
    for round in reset_against_writer(|_| BUSY.inc(), || BUSY.get()) {
        let least = round.before_read - (round.after_reset + 1);
        let most = (round.after_read + 1) - round.before_reset;
        assert!((when_on(least)..=when_on(most)).contains(&round.value), "{round:?}");
    }
}

#[test]
fn busy_extrema_lose_earlier_updates_and_keep_later_ones() {
    #[statistic]
    static BUSY_MAX: Max;
    #[statistic]
    static BUSY_MIN: Min;
    let _turn = take_turn();

    // Every update is worse than all before it, so each extreme names the first step that survived.
    let update = |step: u64| {
        BUSY_MAX.update(-i64::try_from(step).unwrap());
        BUSY_MIN.update(step);
    };
    for round in reset_against_writer(update, || [BUSY_MAX.get(), BUSY_MIN.get()]) {
        let possible = round.before_reset + 1..=round.after_reset + 2;
        for extreme in round.value {
            let is_possible = extreme.map(|step| possible.contains(&step.unsigned_abs()));
            assert_eq!(is_possible, if_on(true), "{round:?}");
        }
    }
}

#[test]
fn reset_reaches_this_thread_and_idle_and_finished_ones() {
    #[statistic]
    static TOTAL: Counter;
    #[statistic]
    static HIGH: Max;
    #[statistic]
    static LOW: Min;
    let _turn = take_turn();

    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let update_on_three_threads = |amount: i32| {
        let update = move || {
            TOTAL.add(amount);
            HIGH.update(amount);
            LOW.update(-amount);
        };
        update();
        pool.install(update);
        thread::spawn(update).join().unwrap();
    };
    let values = || (TOTAL.get(), HIGH.get(), LOW.get());

    update_on_three_threads(100);
    let earlier = snapshot();
    reset();
    assert_eq!(values(), (0, None, None));
    assert_eq!(snapshot().get("reset.TOTAL"), if_on(0));
    assert_eq!(earlier.get("reset.TOTAL"), if_on(300));

    update_on_three_threads(2);
    assert_eq!(values(), when_on((6, Some(2), Some(-2))));
}

#[test]
fn a_thread_that_exits_after_reset_brings_nothing_back() {
    #[statistic]
    static STALE: Counter;
    #[statistic]
    static STALE_MAX: Max;
    let _turn = take_turn();

    let worker = thread::spawn(|| {
        STALE.add(100);
        STALE_MAX.update(100);
        thread::spawn(reset).join().unwrap();
    });
    worker.join().unwrap();
    STALE.inc();
    assert_eq!((STALE.get(), STALE_MAX.get()), (when_on(1), None));
}
