//! No check here depends on speed: a time is compared with other times, a sleep inside it, or a clock around it.

use std::time::{Duration, Instant};

use serde_json::json;
use stats_runtime::{Timer, capture, statistic, uncounted};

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
