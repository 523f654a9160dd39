//! Totals stay exact with very many threads and statistics. The slow tests are ignored, and `.ci/run` runs them.

mod support;

use std::thread;

use stats_runtime::{Counter, Histogram, Keyed, Max, Scope, Timer, capture, snapshot, statistic};
use support::{Package, Run, doubled, if_on, when_on};

#[test]
fn more_slots_than_the_hot_path_reaches() {
    #[statistic]
    static LATE_COUNT: Counter;
    #[statistic]
    static LATE_MAX: Max;
    #[statistic]
    static LATE_TIME: Timer;
    #[statistic]
    static LATE_KEYS: Keyed<str>;

    // With about a thousand slots each, they reach far past the hot path's 262,144.
    let mut histograms: Vec<&Histogram> = Vec::new();
    doubled!([x x x x x x x x x] {
        #[statistic]
        static WIDE: Histogram;
        histograms.push(&WIDE);
    });
    let count = || {
        for (histogram, value) in histograms.iter().zip(1..) {
            histogram.record(value);
            histogram.record(-2 * value);
        }
        let _timing = LATE_TIME.start();
        LATE_COUNT.add(5);
        LATE_MAX.update(7);
        LATE_KEYS.inc("key");
    };
    let keys = ["WIDE.count", "WIDE.min", "LATE_COUNT", "LATE_MAX", "LATE_TIME.calls", "LATE_KEYS.key"];
    let read = |stats: stats_runtime::Snapshot| keys.map(|key| stats.get(&format!("scale.{key}")));
    let expected = |times: i128| [1024 * times, -1024, 5 * times, 7, times, times].map(if_on);

    count();
    thread::scope(|threads| threads.spawn(count).join().unwrap());
    // The second reuses the table of the first.
    assert_eq!(read(capture(count).1), expected(1));
    assert_eq!(read(capture(count).1), expected(1));
    let scope = Scope::new();
    scope.run(count);
    assert_eq!(read(scope.take()), expected(1));
    scope.run(count);
    assert_eq!(read(scope.snapshot()), expected(1));

    assert_eq!(read(snapshot()), expected(6));
    for (histogram, value) in histograms.iter().zip(1..) {
        let values = histogram.get();
        assert_eq!((values.count(), values.max()), (when_on(12), if_on(value)));
    }
}

#[test]
#[cfg_attr(not(feature = "enable-stats"), ignore = "its program is always on, so the run with statistics has it")]
fn everything_at_once() {
    let program = Package::program("stress").enable_stats(true).build();
    assert_eq!(program.command().succeeds().stdout, "every total is exact\n");
}

#[test]
#[ignore = "it takes several seconds"]
fn a_hundred_thousand_short_threads() {
    #[statistic]
    static THREADS: Counter;
    #[statistic]
    static NUMBERS: Histogram;

    let odd = Scope::new();
    for batch in (0..100_000_i64).step_by(10) {
        thread::scope(|threads| {
            for number in batch..batch + 10 {
                let odd = &odd;
                threads.spawn(move || {
                    let _entered = (number % 2 == 1).then(|| odd.enter());
                    THREADS.inc();
                    NUMBERS.record(number);
                });
            }
        });
    }
    let keys = ["scale.THREADS", "scale.NUMBERS.sum", "scale.NUMBERS.min", "scale.NUMBERS.max"];
    assert_eq!(keys.map(|key| snapshot().get(key)), [100_000, 4_999_950_000, 0, 99_999].map(if_on));
    assert_eq!(keys.map(|key| odd.snapshot().get(key)), [50_000, 2_500_000_000, 1, 99_999].map(if_on));
}

#[test]
#[ignore = "it takes most of a minute to build"]
fn fifty_thousand_statistics() {
    let program = Package::program("fifty-thousand").enable_stats(true).build();
    assert_eq!(program.command().succeeds().stdout, "50000 totals are exact\n");
}

#[test]
#[ignore = "it takes most of a minute"]
fn past_the_limit_on_cases_totals_are_exact_and_the_record_says_so() {
    let program = Package::program("reporter").enable_stats(true).build();
    let output =
        program.command().env("RUST_STATS_FILE", "-").env("RUST_STATS", "record").arg("cases=2000005").succeeds();
    assert!(output.stderr.starts_with("stats: ") && output.stderr.contains("cases"), "{}", output.stderr);
    assert!(output.stdout.contains(r#""value": 2000005,"#) && output.stdout.contains(r#""dropped_cases": true"#));
    assert_eq!(output.stdout.matches(r#"{"path""#).count(), 2_000_000);
}
