//! Timers that do not end as they should.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use stats_runtime::case;

use crate::stats::{handler, main};

/// Leaves a thread in `outer > inner` for ever, with a timer running in each, for at least 20 ms so far.
pub fn leave_running() {
    let (started, wait) = mpsc::channel();
    thread::spawn(move || {
        case("outer", || {
            let _outer = main::TIMER.start();
            case("inner", || {
                let _inner = handler::TIMER.start();
                thread::sleep(Duration::from_millis(20));
                started.send(()).unwrap();
                loop {
                    thread::park();
                }
            })
        })
    });
    wait.recv().unwrap();
}

pub fn cross() {
    let (first, second) = (main::TIMER.start(), handler::TIMER.start());
    drop(first);
    drop(second);
}

pub fn keep_timing() {
    (0..3).for_each(|_| {
        thread::spawn(|| {
            loop {
                drop(handler::TIMER.start());
            }
        });
    });
    thread::sleep(Duration::from_millis(10));
}

pub fn fork_while_timing() {
    let mut timer = Some(main::TIMER.start());
    thread::sleep(Duration::from_millis(20));
    let forked = std::time::Instant::now();
    crate::forks::fork(|| {
        drop(timer.take());
        assert!(u128::from(main::TIMER.get().total_ns) <= forked.elapsed().as_nanos());
    });
}

/// One call runs through three batches. Prints its time, as a scope has it.
pub fn report_in_batches() {
    let ((), counts) = stats_runtime::capture(|| {
        let _timer = main::TIMER.start();
        for _ in 0..2 {
            thread::sleep(Duration::from_millis(2));
            stats_runtime::flush();
            stats_runtime::reset();
        }
    });
    println!("{}", counts.value(&main::TIMER).total_ns);
}

/// A task with a running timer flushes and waits. `meanwhile` gets the task, and the rest of it runs afterwards.
pub fn around_waiting_task(meanwhile: impl FnOnce(&mut dyn FnMut())) {
    use std::task::{Context, Poll, Waker};
    let mut has_waited = false;
    let mut task = Box::pin(stats_runtime::Scope::new().wrap(async {
        let _timer = main::TIMER.start();
        thread::sleep(Duration::from_millis(20));
        stats_runtime::flush();
        stats_runtime::reset();
        std::future::poll_fn(
            |_| if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending },
        )
        .await;
    }));
    let mut poll = || _ = task.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    poll();
    meanwhile(&mut poll);
    poll();
}

pub fn fork_while_a_task_waits() {
    around_waiting_task(|finish| {
        let forked = std::time::Instant::now();
        crate::forks::fork(|| {
            finish();
            assert!(main::TIMER.get().total_ns <= forked.elapsed().as_nanos() as u64);
        });
    });
}
