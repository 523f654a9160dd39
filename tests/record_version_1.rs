//! A record of version 1 keeps its meaning.

use stats_runtime::value::Value;
use stats_runtime::{Better, Format, Snapshot, Unit};

const RECORD: &str = include_str!("fixtures/records/version-1.json");

fn read() -> Snapshot {
    serde_json::from_str(RECORD).unwrap()
}

#[test]
fn nothing_is_lost() {
    assert_eq!(read().render(Format::Record), RECORD);
    assert_eq!(serde_json::to_value(read()).unwrap(), RECORD.parse::<serde_json::Value>().unwrap());
}

#[test]
fn nor_are_cases() {
    let record = include_str!("fixtures/records/version-1-cases.json");
    let stats: Snapshot = serde_json::from_str(record).unwrap();
    assert_eq!(stats.render(Format::Record), record);
    assert_eq!(serde_json::to_value(stats).unwrap(), record.parse::<serde_json::Value>().unwrap());
}

#[test]
fn numbers_keep_their_keys() {
    let (highest, lowest) = (i128::from(i64::MAX), i128::from(i64::MIN));
    let stats = read();
    for (key, number) in [
        ("empty.COUNTER", 0),
        ("kinds.CLASH.counter", 1),
        ("kinds.CLASH.max", 2),
        ("kinds.COUNTER", u64::MAX.into()),
        ("kinds.GAUGE", 3 * highest),
        ("kinds.GAUGE.peak", highest),
        ("kinds.HISTOGRAM.count", 6),
        ("kinds.HISTOGRAM.sum", 2 * lowest + 410),
        ("kinds.HISTOGRAM.min", lowest),
        ("kinds.HISTOGRAM.max", 400),
        ("kinds.KEYED.", 1),
        ("kinds.KEYED.Unused", 0),
        ("kinds.KEYED.a.b \"c\"\n", 2),
        ("kinds.KEYED.é", 3),
        ("kinds.KEYED.(other)", 4),
        ("kinds.MAX", highest),
        ("kinds.MIN", lowest),
        ("kinds.RATIO.part", 3),
        ("kinds.RATIO.whole", (1 << 53) + 1),
        ("kinds.TIMER.calls", 7),
        ("kinds.TIMER.total_ns", 1_500_000_001),
        ("kinds.TIMER.self_ns", 999),
        ("odd::te.xt \"é\".数 <b>", 5),
    ] {
        assert_eq!(stats.get(key), Some(number), "{key}");
    }
    for key in ["empty.GAUGE.peak", "empty.HISTOGRAM.min", "empty.MAX"] {
        assert_eq!(stats.get(key), None, "{key}");
    }
}

#[test]
fn declarations_keep_their_meaning() {
    let stats = read();
    let find = |key| stats.iter().find(|statistic| statistic.key() == key).unwrap();

    let gauge = find("kinds.GAUGE");
    assert_eq!((gauge.better(), gauge.unit(), gauge.is_noisy()), (Some(Better::Lower), Unit::Bytes, false));
    assert_eq!(find("kinds.RATIO").better(), Some(Better::Higher));
    assert_eq!(find("kinds.CLASH.counter").better(), None);
    assert!(find("kinds.DECIMAL").is_noisy());
    assert!(matches!(find("kinds.HISTOGRAM").value(), Value::Histogram(values) if values.quantile(0.75) == Some(5)));

    let odd = find("odd::te.xt \"é\".数 <b>");
    assert_eq!(odd.description(), "{\"}, \\ | \t \x1b[1m \0 🦀");
    assert_eq!((odd.crate_name(), odd.file(), odd.line()), ("odd_crate", r"C:\my files\lib.rs", u32::MAX));
}
