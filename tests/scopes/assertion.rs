//! `assert_stats!`. When off it must fail, whatever it is asked.

use std::sync::Barrier;

use stats_runtime::{ENABLED, Gauge, Histogram, Key, Keyed, assert_stats, capture, statistic};

use crate::{DEEPEST, WORK, panic_message};

const OFF: &str = "assert_stats! has nothing to check. Statistics are disabled. \
                   Build with the `enable-stats` feature of stats-runtime, or with `--cfg enable_stats`.";

#[derive(Key)]
enum Reason {
    Recursive,
    TooCostly,
}

#[statistic(group = "assert")]
static MISSED: Keyed<Reason>;
#[statistic(group = "assert")]
static RULES: Keyed<str>;
#[statistic(group = "assert")]
static SIZES: Histogram;
#[statistic(group = "assert")]
static HELD: Gauge;

#[track_caller]
fn assert_passes(check: impl FnOnce()) {
    assert_eq!(panic_message(check).as_deref(), (!ENABLED).then_some(OFF));
}

/// Checks the lines above the table.
#[track_caller]
fn assert_fails(check: impl FnOnce(), failures: &[(&str, &str)]) {
    let lines = failures.iter().map(|(expected, actual)| format!("  expected: {expected}\n    actual: {actual}\n"));
    let expected = format!("assert_stats! failed:\n{}\n", lines.collect::<String>());
    let message = panic_message(check).unwrap();
    assert_eq!(message.split("===-").next().unwrap(), if ENABLED { &expected } else { OFF });
}

#[test]
fn a_failure_shows_expected_actual_and_the_table() {
    let (_, stats) = capture(|| (WORK.add(3), DEEPEST.update(12)));
    let expected = "\
assert_stats! failed:
  expected: WORK == 2
    actual: 3
  expected: DEEPEST <= 8
    actual: 12

===-------------------------------------------------------------------------===
                          ... Statistics Collected ...
===-------------------------------------------------------------------------===

12 scope - Deepest level
 3 scope - Work done

";
    let message = panic_message(|| assert_stats!(stats, WORK == 1 + 1, WORK > 0, DEEPEST <= 8));
    assert_eq!(message.unwrap(), if ENABLED { expected } else { OFF });
}

#[test]
fn each_operator_is_right_at_its_boundary() {
    let ((), stats) = capture(|| WORK.add(3));
    assert_passes(|| assert_stats!(stats, WORK == 3, WORK != 2, WORK < 4, WORK <= 3, WORK > 2, WORK >= 3,));
    assert_fails(
        || assert_stats!(stats, WORK == 2, WORK != 3, WORK < 3, WORK <= 2, WORK > 3, WORK >= 4),
        &["WORK == 2", "WORK != 3", "WORK < 3", "WORK <= 2", "WORK > 3", "WORK >= 4"].map(|expected| (expected, "3")),
    );
}

#[test]
fn parts_and_keys_can_be_compared() {
    let (_, stats) = capture(|| (SIZES.record(-4), MISSED.add(Reason::Recursive, 2), RULES.inc("x + 0")));
    assert_passes(|| assert_stats!(stats, SIZES.max == -4, MISSED[Reason::Recursive] == 2, RULES["x + 0"] == 1));
    assert_passes(|| assert_stats!(&stats, "assert.SIZES.count" == 1_usize, crate::WORK == 0));
    assert_fails(
        || assert_stats!(stats, SIZES.sum > 0, MISSED[Reason::TooCostly] == 2, RULES["y"] == 1),
        &[("SIZES.sum > 0", "-4"), ("MISSED[Reason::TooCostly] == 2", "0"), ("RULES[\"y\"] == 1", "0")],
    );
}

#[test]
fn a_number_that_is_not_there_never_passes() {
    let ((), stats) = capture(|| ());
    assert_fails(
        || assert_stats!(stats, DEEPEST <= 8, "scope.TYPO" == 0, HELD == 0, SIZES.mean == 0),
        &[
            ("DEEPEST <= 8", "it has no data"),
            ("\"scope.TYPO\" == 0", "there is no such key, or it has no data"),
            ("HELD == 0", "this snapshot does not have that gauge"),
            ("SIZES.mean == 0", r#"a histogram has no such number; its parts are ["count", "sum", "min", "max"]"#),
        ],
    );
}

#[test]
fn a_key_of_a_statistic_that_was_filtered_out_never_passes() {
    let stats = capture(|| RULES.inc("x")).1.filter(|statistic| statistic.name() != "RULES");
    assert_fails(
        || assert_stats!(stats, RULES["x"] == 0),
        &[("RULES[\"x\"] == 0", "this snapshot does not have that keyed statistic")],
    );
}

#[test]
fn thirty_two_parallel_tests_each_see_their_own_count() {
    let barrier = Barrier::new(32);
    let test = |count: u64| {
        let ((), stats) = capture(|| {
            barrier.wait();
            (0..count).for_each(|_| WORK.inc());
            barrier.wait();
        });
        assert_passes(|| assert_stats!(stats, WORK == count));
    };
    std::thread::scope(|threads| (1000..1032).for_each(|count| drop(threads.spawn(move || test(count)))));
}
