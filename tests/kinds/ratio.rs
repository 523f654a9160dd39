use serde_json::json;
use stats_runtime::{ENABLED, Ratio, capture, statistic};

use crate::support::if_on;
use crate::{assert_keys, assert_recorded, assert_rows, merged};

#[statistic(group = "ratio", desc = "Hits")]
static N: Ratio;

#[test]
fn reports_its_part_and_whole() {
    let (_, stats) = capture(|| (N.record(true), N.record(false), N.add(8, 10), N.add(-1, -1)));
    assert_keys(&stats, &[("ratio.N.part", 9), ("ratio.N.whole", 12)]);
    assert_rows(&stats, &[" 9 ratio - Hits (part)", "12 ratio - Hits (whole)"]);
    assert_recorded(&stats, "ratio", "ratio", json!({"part": 9, "whole": 12}));
}

#[test]
fn no_data_is_not_zero() {
    let ((), idle) = capture(|| ());
    assert_eq!((idle.value(&N).quotient(), idle.value(&N).to_string()), (None, "n/a".into()));
    assert_keys(&idle, &[]);

    let ((), missed) = capture(|| N.record(false));
    assert_eq!(missed.value(&N).quotient(), if_on(0.0));
    assert_eq!(missed.value(&N).to_string(), if ENABLED { "0.0%" } else { "n/a" });
    assert_keys(&missed, &[("ratio.N.part", 0), ("ratio.N.whole", 1)]);
}

#[test]
fn merging_weighs_each_side_by_its_whole() {
    let (small, large) = (capture(|| N.add(1, 1)).1, capture(|| N.add(1, 7)).1);
    let both = merged(&small, &large);
    assert_eq!(both.value(&N).quotient(), if_on(0.25));
    assert_keys(&both.since(&small), &[("ratio.N.part", 1), ("ratio.N.whole", 7)]);
}
