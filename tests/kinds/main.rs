//! What is special to each kind. `model.rs` checks them all under threads, scopes, resets and merges.

#[path = "../support/mod.rs"]
mod support;

#[cfg(not(in_process_only))]
mod always;
mod gauge;
mod histogram;
mod keyed;
mod ratio;
mod serde;
mod timer;

use serde_json::Value;
use stats_runtime::{ENABLED, Format, Snapshot, snapshot};
use support::{Record, if_on, when_on};

/// The totals of one group. Each test has its own, so that tests can run in parallel.
fn totals_of(group: &str) -> Snapshot {
    snapshot().filter(|statistic| statistic.group() == group)
}

fn merged(first: &Snapshot, second: &Snapshot) -> Snapshot {
    let mut sum = first.clone();
    sum.merge(second);
    sum
}

/// Checks all the flat keys that have data, in the JSON report and by lookup. When off there are none.
#[track_caller]
fn assert_keys(stats: &Snapshot, expected: &[(&str, i64)]) {
    let json = stats.render(Format::Json);
    let present = when_on(expected);
    assert_eq!(serde_json::from_str::<Value>(&json).unwrap(), present.iter().copied().collect::<Value>());
    assert_eq!(json.matches('\t').count(), present.len(), "a key is repeated in {json}");
    for &(key, number) in expected {
        assert_eq!(stats.get(key), if_on(number.into()), "{key}");
    }
}

/// Checks the rows of the text report. When off there are none.
#[track_caller]
fn assert_rows(stats: &Snapshot, expected: &[&str]) {
    let text = stats.to_string();
    assert_eq!(text.lines().skip(4).filter(|line| !line.is_empty()).collect::<Vec<_>>(), when_on(expected));
}

/// Checks the kind and value that the record gives for `group.N`, and that reading it back loses nothing.
#[track_caller]
fn assert_recorded(stats: &Snapshot, group: &str, kind: &str, value: Value) {
    if ENABLED {
        let text = stats.render(Format::Record);
        let record = Record::parse(&text);
        let entry = record.statistic(group, "N");
        assert_eq!((&entry["kind"], &entry["value"]), (&kind.into(), &value));
        assert_eq!(&serde_json::from_str::<Snapshot>(&text).unwrap(), stats);
    } else {
        assert_eq!(stats.iter().len(), 0);
    }
}
