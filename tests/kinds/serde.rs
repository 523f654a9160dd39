//! The `serde` feature, which reads records whether statistics are on or off.

use serde_json::{Value, json};
use stats_runtime::{Counter, Format, Max, Snapshot, statistic};

use crate::support::when_on;
use crate::{merged, totals_of};

/// The first integer that an `f64` cannot hold.
const PAST_FLOATS: u64 = (1 << 53) + 1;

fn read(version: u32, kind: &str, value: Value) -> serde_json::Result<Snapshot> {
    let statistics = [json!({"group": "g", "name": "N", "kind": kind, "value": value, "added later": 1})];
    serde_json::from_value(json!({
        "format": "stats-record", "version": version, "processes": 1, "complete": true,
        "added later": [], "statistics": statistics,
    }))
}

/// The value of the one statistic, on which the record and `Serialize` must agree.
#[track_caller]
fn written(stats: &Snapshot) -> Value {
    let record: Value = serde_json::from_str(&stats.render(Format::Record)).unwrap();
    assert_eq!(serde_json::to_value(stats).unwrap(), record);
    record["statistics"][0]["value"].clone()
}

#[test]
fn large_counts_survive_a_round_trip() {
    #[statistic(group = "large")]
    static ODD: Counter;
    #[statistic(group = "large")]
    static FULL: Counter;
    #[statistic(group = "large")]
    static LOWEST: Max;
    ODD.add(PAST_FLOATS);
    FULL.add(u64::MAX);
    LOWEST.update(i64::MIN);
    let stats = totals_of("large");
    let read: Snapshot = serde_json::from_str(&serde_json::to_string(&stats).unwrap()).unwrap();
    assert_eq!(read, stats);
    let values = (read.value(&ODD), read.value(&FULL), read.value(&LOWEST));
    assert_eq!(values, when_on((PAST_FLOATS, u64::MAX, Some(i64::MIN))));
}

#[test]
fn every_kind_is_written_as_it_was_read() {
    let sum = (i128::from(i64::MAX) * 3).to_string();
    let buckets = [[15 << 59, i64::MAX, 3]];
    for (kind, value) in [
        ("counter", json!(PAST_FLOATS)),
        ("counter", json!(u64::MAX)),
        ("max", json!(null)),
        ("min", json!(i64::MIN)),
        ("gauge", json!({"level": format!("-{sum}"), "peak": PAST_FLOATS})),
        ("ratio", json!({"part": PAST_FLOATS, "whole": u64::MAX})),
        ("histogram", json!({"count": 3, "sum": sum, "min": i64::MAX, "max": i64::MAX, "buckets": buckets})),
        ("timer", json!({"calls": 1, "total_ns": u64::MAX, "self_ns": PAST_FLOATS})),
        ("keyed", json!({"keys": {"a\"\n.": u64::MAX, "b": 0}, "overflow": PAST_FLOATS})),
        ("a later kind", json!({"parts": [1.5, "x", null, u64::MAX]})),
    ] {
        assert_eq!(written(&read(1, kind, value.clone()).unwrap()), value, "{kind}");
    }
}

#[test]
fn records_merge_exactly() {
    let record = read(1, "counter", json!(PAST_FLOATS)).unwrap();
    let both = merged(&record, &record);
    assert_eq!(written(&both), json!(2 * PAST_FLOATS));
    assert_eq!(serde_json::to_value(&both).unwrap()["processes"], 2);
}

#[test]
fn a_wrong_record_is_refused_with_the_cause() {
    let miscounted = json!({"count": 2, "sum": 1, "min": 1, "max": 1, "buckets": [[1, 1, 1]]});
    for (result, cause) in [
        (read(99, "counter", json!(1)), "version 99"),
        (read(1, "counter", json!(-1)), "in `g.N`, `value` should be an integer that fits in u64, but is -1"),
        (read(1, "counter", json!(1.5)), "but is 1.5"),
        (read(1, "ratio", json!({"whole": 1})), "in `g.N`, `part` is missing"),
        (read(1, "histogram", miscounted), "`count` should be 1, as in the buckets, but is 2"),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

/// A record of counters, each with a group and a count that is all in one case.
fn with_case(counts: &[(&str, u64)], is_running: bool) -> Snapshot {
    let statistic =
        |(group, count): &(&str, u64)| json!({"group": group, "name": "N", "kind": "counter", "value": count});
    let values: Value = counts.iter().map(|(group, count)| (format!("{group}.N"), *count)).collect();
    serde_json::from_value(json!({
        "format": "stats-record", "version": 1, "processes": 1, "complete": true,
        "statistics": counts.iter().map(statistic).collect::<Value>(),
        "cases": [{"path": ["f"], "values": values, "running": is_running}],
    }))
    .unwrap()
}

#[test]
fn the_values_of_a_case_stay_with_their_statistics() {
    let case = |stats: &Snapshot| {
        written(stats);
        stats.render(Format::Record).lines().rev().nth(2).unwrap().trim().to_owned()
    };
    let line = |values| format!(r#"{{"path": ["f"], "values": {{{values}}}, "running": true}}"#);
    let earlier = with_case(&[("z", 7), ("a-b", 20)], false);
    let both = merged(&earlier, &with_case(&[("z", 1000), ("a", 305)], true));
    assert_eq!(case(&both), line(r#""a-b.N": 20, "a.N": 305, "z.N": 1007"#));
    assert_eq!(case(&both.filter(|statistic| statistic.group() != "a")), line(r#""a-b.N": 20, "z.N": 1007"#));
    assert_eq!(case(&both.since(&earlier)), line(r#""a.N": 305, "z.N": 1000"#));
}
