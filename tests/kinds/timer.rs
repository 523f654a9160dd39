//! No check here depends on speed: a time is compared with other times, a sleep inside it, or a clock around it.

use std::future::poll_fn;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use serde_json::json;
use stats_runtime::{Scope, Timer, capture, statistic, uncounted};

use crate::support::{if_on, when_on};
use crate::{assert_keys, assert_recorded, assert_rows, merged};

#[statistic(group = "time", name = "N", desc = "Pass")]
static PASS: Timer;
#[statistic(group = "time")]
static QUERY: Timer;

const NAP_NS: u64 = 1_000_000;

fn nap() {
    std::thread::sleep(Duration::from_nanos(NAP_NS));
}

fn timed(timer: &Timer, work: impl FnOnce()) {
    let _timer = timer.start();
    work();
}

#[track_caller]
fn assert_spans_naps(nanoseconds: u64, naps: u64) {
    assert_eq!(nanoseconds.min(naps * NAP_NS), when_on(naps * NAP_NS));
}

#[test]
fn reports_calls_and_both_times_and_is_noisy() {
    let ((), stats) = capture(|| timed(&PASS, nap));
    let time = stats.value(&PASS).total_ns;
    assert_spans_naps(time, 1);
    assert_keys(&stats, &[("time.N.calls", 1), ("time.N.total_ns", time as i64), ("time.N.self_ns", time as i64)]);
    let calls = format!("{:width$} time - Pass (calls)", 1, width = time.to_string().len());
    assert_rows(&stats, &[&calls, &format!("{time} time - Pass (total_ns)"), &format!("{time} time - Pass (self_ns)")]);
    assert_recorded(&stats, "time", "timer", json!({"calls": 1, "total_ns": time, "self_ns": time}));
    assert_eq!(stats.iter().find(|it| it.key() == "time.N").map(|it| it.is_noisy()), if_on(true));

    let twice = merged(&stats, &stats).value(&PASS);
    assert_eq!((twice.calls, twice.total_ns, twice.self_ns), when_on((2, 2 * time, 2 * time)));
}

#[test]
fn self_time_excludes_nested_timers() {
    let ((), stats) = capture(|| {
        let _timer = PASS.start();
        timed(&QUERY, nap);
        nap();
        timed(&QUERY, nap);
    });
    let (pass, query) = (stats.value(&PASS), stats.value(&QUERY));
    assert_eq!((pass.calls, query.calls), when_on((1, 2)));
    assert_eq!((pass.total_ns, query.total_ns), (pass.self_ns + query.total_ns, query.self_ns));
    assert_spans_naps(pass.self_ns, 1);
    assert_spans_naps(query.self_ns, 2);
}

#[test]
fn recursion_counts_its_total_once() {
    fn recurse(depth: u32) {
        timed(&PASS, || if depth == 1 { nap() } else { recurse(depth - 1) });
    }
    let start = Instant::now();
    let pass = capture(|| recurse(100)).1.value(&PASS);
    assert!(u128::from(pass.total_ns) <= start.elapsed().as_nanos(), "{pass:?}");
    assert_eq!((pass.calls, pass.total_ns), (when_on(100), pass.self_ns));
    assert_spans_naps(pass.total_ns, 1);
}

#[test]
fn mutual_recursion_counts_each_total_once() {
    let ((), stats) = capture(|| timed(&PASS, || timed(&QUERY, || timed(&PASS, || timed(&QUERY, nap)))));
    let (pass, query) = (stats.value(&PASS), stats.value(&QUERY));
    assert_eq!(pass.total_ns, pass.self_ns + query.self_ns);
    assert!((query.self_ns..=pass.total_ns).contains(&query.total_ns), "{pass:?} {query:?}");
    assert_spans_naps(query.self_ns, 1);
}

#[test]
fn timers_on_other_threads_and_uncounted_ones_are_not_nested() {
    let ((), stats) = capture(|| {
        let _timer = PASS.start();
        std::thread::spawn(|| timed(&QUERY, nap)).join().unwrap();
        uncounted(|| timed(&QUERY, nap));
    });
    let pass = stats.value(&PASS);
    assert_eq!((pass.self_ns, stats.value(&QUERY).calls), (pass.total_ns, 0));
    assert_spans_naps(pass.self_ns, 2);
}

#[test]
fn a_call_counts_where_it_ends_after_a_panic_too() {
    let (guard, started) = capture(|| PASS.start());
    let ((), ended) = capture(|| drop(guard));
    let (_, failed) = capture(|| std::panic::catch_unwind(|| timed(&PASS, || panic!("failed"))).unwrap_err());
    assert_eq!([started, ended, failed].map(|stats| stats.value(&PASS).calls), when_on([0, 1, 1]));
}

#[test]
fn a_lap_that_starts_before_the_last_one_ends_is_not_nested_in_it() {
    let ((), stats) = capture(|| {
        let mut _lap = PASS.start();
        for _ in 0..10 {
            nap();
            _lap = PASS.start();
        }
    });
    let pass = stats.value(&PASS);
    assert_eq!((pass.calls, pass.self_ns), (when_on(11), pass.total_ns));
    assert_spans_naps(pass.total_ns, 10);
}

#[test]
fn each_phase_keeps_its_own_time() {
    let ((), stats) = capture(|| {
        let mut _phase = PASS.start();
        (0..3).for_each(|_| nap());
        _phase = QUERY.start();
        nap();
    });
    assert_spans_naps(stats.value(&PASS).self_ns, 3);
    assert_spans_naps(stats.value(&QUERY).self_ns, 1);
}

#[test]
fn tasks_on_one_thread_each_keep_their_time_whatever_order_they_end_in() {
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let scopes = [(); 3].map(|()| Scope::new());
        let task = |scope: &Scope| {
            Box::pin(scope.wrap(async {
                let _timer = PASS.start();
                let mut has_waited = false;
                poll_fn(|_| if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending })
                    .await;
                timed(&QUERY, nap);
            }))
        };
        let (mut tasks, mut context) = (scopes.each_ref().map(task), Context::from_waker(Waker::noop()));
        assert!(tasks.iter_mut().all(|task| task.as_mut().poll(&mut context).is_pending()));
        nap();
        assert!(order.into_iter().all(|index| tasks[index].as_mut().poll(&mut context).is_ready()));
        for stats in scopes.map(|scope| scope.snapshot()) {
            let (pass, query) = (stats.value(&PASS), stats.value(&QUERY));
            assert_eq!(pass.total_ns, pass.self_ns + query.total_ns);
            assert_spans_naps(pass.self_ns, 1);
        }
    }
}
