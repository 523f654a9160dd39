use serde_json::json;
use stats_runtime::{Counter, Gauge, capture, statistic, uncounted};

use crate::support::{if_on, when_on};
use crate::{assert_keys, assert_recorded, assert_rows, merged, totals_of};

#[test]
fn reports_a_level_and_a_peak() {
    #[statistic(group = "gauge", desc = "Held")]
    static N: Gauge;
    assert_keys(&totals_of("gauge"), &[]);
    assert_recorded(&totals_of("gauge"), "gauge", "gauge", json!({"level": 0, "peak": null}));

    N.set(4);
    N.add(6);
    N.sub(13);
    assert_eq!((N.get(), N.peak()), when_on((-3, Some(10))));
    let stats = totals_of("gauge");
    assert_keys(&stats, &[("gauge.N", -3), ("gauge.N.peak", 10)]);
    assert_rows(&stats, &["-3 gauge - Held", "10 gauge - Held (peak)"]);
    assert_recorded(&stats, "gauge", "gauge", json!({"level": -3, "peak": 10}));
}

#[test]
fn belongs_to_the_program_and_not_to_a_scope() {
    #[statistic(group = "unscoped")]
    static N: Gauge;
    let ((), stats) = capture(|| N.add(1));
    uncounted(|| N.add(10));
    assert_eq!((stats.get("unscoped.N"), N.get()), (None, when_on(11)));
}

#[test]
fn levels_add_and_subtract_but_peaks_do_not() {
    #[statistic(group = "levels")]
    static N: Gauge;
    N.set(10);
    let earlier = totals_of("levels");
    N.set(20);
    N.set(4);
    let later = totals_of("levels");
    assert_keys(&merged(&earlier, &later), &[("levels.N", 14), ("levels.N.peak", 20)]);
    assert_keys(&later.since(&earlier), &[("levels.N", -6)]);
}

#[test]
fn saturates_both_ways() {
    #[statistic]
    static N: Gauge;
    N.add(u64::MAX);
    N.add(1);
    assert_eq!(N.get(), when_on(i64::MAX));
    N.set(-2);
    N.sub(i64::MAX);
    assert_eq!((N.get(), N.peak()), when_on((i64::MIN, Some(i64::MAX))));
}

#[test]
fn the_peak_is_exact_across_threads() {
    #[statistic]
    static N: Gauge;
    let barrier = std::sync::Barrier::new(4);
    let rise_and_fall = || {
        (0..10_000).for_each(|_| N.add(1));
        barrier.wait();
        (0..10_000).for_each(|_| N.sub(1));
    };
    std::thread::scope(|threads| (0..4).for_each(|_| drop(threads.spawn(rise_and_fall))));
    assert_eq!((N.get(), N.peak()), (0, if_on(40_000)));
}

#[test]
fn a_clash_of_flat_keys_keeps_both() {
    #[statistic(group = "clash")]
    static N: Gauge;
    #[statistic(group = "clash.N", name = "peak")]
    static PEAK: Counter;
    N.set(2);
    PEAK.add(5);
    let stats = merged(&totals_of("clash"), &totals_of("clash.N"));
    assert_keys(&stats, &[("clash.N.gauge", 2), ("clash.N.gauge.peak", 2), ("clash.N.peak.counter", 5)]);
}
