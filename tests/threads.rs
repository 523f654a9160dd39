//! Totals are exact at every moment that a program can observe.

mod support;

use std::sync::Barrier;
use std::thread;

use rayon::prelude::*;
use stats_runtime::{Counter, Max, Min, snapshot, statistic};
use support::{doubled, if_on, when_on};

#[test]
fn straight_after_thread_scope() {
    #[statistic]
    static SCOPED: Counter;
    // `scope` returns while its threads are still exiting, so each round races the read against their clean-up.
    for round in 1..=200 {
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..250).for_each(|_| SCOPED.inc()));
            }
        });
        assert_eq!(SCOPED.get(), when_on(round * 1000));
        assert_eq!(snapshot().get("threads.SCOPED"), if_on((round * 1000).into()));
    }
}

#[test]
fn while_a_rayon_pool_is_alive() {
    #[statistic]
    static POOLED: Counter;
    #[statistic]
    static HIGHEST: Max;
    #[statistic]
    static LOWEST: Min;

    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.broadcast(|_| POOLED.inc());
    pool.install(|| {
        (-50_000..50_000).into_par_iter().for_each(|item: i32| {
            POOLED.inc();
            HIGHEST.update(item);
            LOWEST.update(item);
        });
    });
    assert_eq!(POOLED.get(), when_on(100_004));
    assert_eq!((LOWEST.get(), HIGHEST.get()), (if_on(-50_000), if_on(49_999)));
}

#[test]
fn after_threads_have_exited_or_panicked() {
    #[statistic]
    static JOINED: Counter;
    #[statistic]
    static JOINED_MAX: Max;
    #[statistic]
    static JOINED_MIN: Min;

    for (amount, panics) in [(5, false), (9, true), (2, false), (4, true)] {
        let worker = thread::spawn(move || {
            JOINED.add(amount);
            JOINED_MAX.update(amount);
            JOINED_MIN.update(amount);
            if panics {
                std::panic::resume_unwind(Box::new(()));
            }
        });
        assert_eq!(worker.join().is_err(), panics);
    }
    assert_eq!(JOINED.get(), when_on(20));
    assert_eq!((JOINED_MIN.get(), JOINED_MAX.get()), (if_on(2), if_on(9)));
}

#[test]
fn in_thread_local_destructors() {
    #[statistic]
    static DROPS: Counter;
    struct CountsOnDrop;
    impl Drop for CountsOnDrop {
        fn drop(&mut self) {
            DROPS.inc();
        }
    }
    thread_local! {
        static EARLY: CountsOnDrop = const { CountsOnDrop };
        static LATE: CountsOnDrop = const { CountsOnDrop };
    }

    // Whichever order destructors run in, one of these comes after the library's own.
    let around_first_use = || {
        EARLY.with(|_| ());
        DROPS.add(10);
        LATE.with(|_| ());
    };
    thread::spawn(around_first_use).join().unwrap();
    assert_eq!(DROPS.get(), when_on(12));

    thread::spawn(|| EARLY.with(|_| ())).join().unwrap();
    assert_eq!(DROPS.get(), when_on(13));
}

#[test]
fn when_threads_race_to_first_use() {
    #[statistic]
    static RACED: Counter;
    let start = Barrier::new(8);
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                RACED.inc();
            });
        }
    });
    assert_eq!(snapshot().get("threads.RACED"), if_on(8));
}

#[test]
fn a_total_never_falls_while_threads_come_and_go() {
    #[statistic]
    static CHURNED: Counter;
    let churn = thread::spawn(|| {
        for _ in 0..300 {
            thread::spawn(|| CHURNED.add(10)).join().unwrap();
        }
    });
    let mut last = 0;
    while !churn.is_finished() {
        let now = CHURNED.get();
        assert!(last <= now, "fell from {last} to {now}");
        last = now;
    }
    churn.join().unwrap();
    assert_eq!(CHURNED.get(), when_on(3000));
}

#[test]
fn while_a_thread_meets_ever_more_statistics() {
    #[statistic]
    static FIRST: Counter;

    let count_all = || {
        doubled!([x x x x x x x x x] {
            #[statistic]
            static MANY: Counter;
            MANY.inc();
            FIRST.inc();
        });
    };
    thread::spawn(count_all).join().unwrap();
    count_all();
    assert_eq!(snapshot().get("threads.MANY"), if_on(1024));
    assert_eq!(FIRST.get(), when_on(1024));
}
