//! Scopes across threads, thread pools and tasks.

use std::sync::Barrier;
use std::task::{Context, Poll, Waker};
use std::thread;

use rayon::prelude::*;
use stats_runtime::{Scope, capture};

use crate::support::{if_on, when_on};
use crate::{DEEPEST, WORK, work_in};

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

#[test]
fn a_capture_does_not_see_other_threads() {
    let ((), stats) = capture(|| {
        WORK.add(1);
        thread::spawn(|| WORK.add(10)).join().unwrap();
    });
    assert_eq!(stats.value(&WORK), when_on(1));
}

#[test]
fn a_snapshot_sees_threads_that_are_still_inside() {
    let (scope, barrier) = (Scope::new(), Barrier::new(2));
    let seen = thread::scope(|threads| {
        threads.spawn(|| {
            let _guard = scope.enter();
            WORK.add(1);
            barrier.wait();
            barrier.wait();
            WORK.add(10);
        });
        barrier.wait();
        let seen = work_in(&scope);
        barrier.wait();
        seen
    });
    assert_eq!([seen, work_in(&scope)], when_on([1, 11]));
}

#[test]
fn each_racing_update_is_taken_exactly_once() {
    let scope = Scope::new();
    let mut taken = 0;
    thread::scope(|threads| {
        let writers = [(); 3].map(|()| threads.spawn(|| scope.run(|| (0..200_000).for_each(|_| WORK.inc()))));
        while !writers.iter().all(|writer| writer.is_finished()) {
            taken += scope.take().value(&WORK);
        }
    });
    assert_eq!(taken + work_in(&scope), when_on(600_000));
}

#[test]
fn a_job_that_runs_in_the_middle_of_another_counts_in_its_own_scope() {
    let (waiting, stolen) = (Scope::new(), Scope::new());
    pool(1).scope(|jobs| {
        jobs.spawn(|_| stolen.run(|| WORK.add(10)));
        waiting.run(|| {
            WORK.add(1);
            assert_eq!(rayon::yield_now(), Some(rayon::Yield::Executed));
            WORK.add(100);
        });
    });
    assert_eq!([&waiting, &stolen].map(work_in), when_on([101, 10]));
}

#[test]
fn nested_work_stealing_is_exact() {
    let job = |size: u32| {
        let ((), stats) = capture(|| {
            let scope = Scope::current();
            (1..=size).into_par_iter().for_each(|depth| {
                scope.run(|| {
                    (0..50).into_par_iter().for_each(|_| scope.run(|| WORK.inc()));
                    DEEPEST.update(depth);
                });
            });
        });
        assert_eq!((stats.value(&WORK), stats.value(&DEEPEST)), (when_on(u64::from(size) * 50), if_on(size.into())));
    };
    let all = Scope::new();
    pool(4).install(|| (1..=64).into_par_iter().for_each(|size| all.run(|| job(size))));
    assert_eq!(work_in(&all), when_on(50 * 64 * 65 / 2));
}

#[test]
fn a_future_takes_its_scope_to_each_thread_that_polls_it() {
    let (scope, poller) = (Scope::new(), Scope::new());
    let mut future = Box::pin(scope.wrap(std::future::poll_fn(|_| {
        WORK.add(1);
        Poll::<()>::Pending
    })));
    let mut poll = || {
        let _guard = poller.enter();
        assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
        WORK.add(10);
    };
    for _ in 0..3 {
        thread::scope(|threads| drop(threads.spawn(&mut poll)));
    }
    assert_eq!([&scope, &poller].map(work_in), when_on([3, 30]));
}

#[test]
fn tasks_on_a_multi_threaded_runtime_keep_their_own_counts() {
    async fn work(steps: u64) {
        for _ in 0..steps {
            WORK.inc();
            tokio::task::yield_now().await;
        }
    }
    async fn request(steps: u64) {
        let (helper, unscoped) = (tokio::spawn(Scope::current().wrap(work(7))), tokio::spawn(work(50)));
        work(steps).await;
        helper.await.unwrap();
        unscoped.await.unwrap();
        assert_ne!(steps % 16, 0, "some requests fail at the end");
    }

    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(4).build().unwrap();
    let all = Scope::new();
    let spawn = |steps| {
        let scope = all.run(Scope::new);
        (steps, runtime.spawn(scope.wrap(request(steps))), scope)
    };
    for (steps, task, scope) in (101..=164).map(spawn).collect::<Vec<_>>() {
        assert_eq!(runtime.block_on(task).is_err(), steps % 16 == 0);
        assert_eq!(work_in(&scope), when_on(steps + 7));
    }
    assert_eq!(work_in(&all), when_on((108..=171).sum::<u64>()));
}
