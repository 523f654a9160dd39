//! What `cargo-stats` needs beyond the API. It pins this crate's exact version, so this changes in any release.

#![allow(missing_docs)]

use alloc::string::{String, ToString};
use alloc::vec::Vec;

pub use crate::data::json::Json;
pub use crate::data::snapshot::{Case, CaseValue, Coverage, Declaration, Direction, Input, Origin};
use crate::data::snapshot::{Snapshot, Statistic};
use crate::data::value::{Counts, Value};
pub use crate::data::value::{
    decimal::{Decimal, Scientific},
    parts::{OVERFLOW, Part},
    text::printable,
};
use crate::format::Format;
use crate::format::Rendering;
#[cfg(feature = "std")]
pub use crate::format::exchange;
pub use crate::format::record::serde::{CaseKeys, Record, read_value};
pub use crate::format::record::written;

/// Entries with one group, name and kind are merged.
pub fn snapshot(entries: Vec<(Declaration<'static>, Value)>, coverage: Coverage) -> Snapshot {
    let mut snapshot = Snapshot::from_entries(entries);
    snapshot.coverage = coverage;
    snapshot
}

/// `keep` selects the rows of LLVM's formats, by flat key. A record has every statistic regardless.
pub fn render(snapshot: &Snapshot, format: Format, keep: &dyn Fn(&str) -> bool) -> String {
    Rendering::new(snapshot, format, keep).to_string()
}

pub fn record(snapshot: &Snapshot, cases: &mut dyn Iterator<Item = Case>) -> String {
    let mut text = String::new();
    let _ = crate::format::record::write(snapshot, None, cases, &mut text);
    text
}

/// What a total has beyond a part of it. An extreme cannot be subtracted, so it is kept if the part did not reach it.
pub fn remainder(total: &Value, part: &Value) -> Value {
    let beyond = |ours: Option<i64>, theirs| ours.filter(|_| ours != theirs);
    let mut rest = total.since(part);
    match (&mut rest, total, part) {
        (Value::Max(rest), Value::Max(ours), Value::Max(theirs))
        | (Value::Min(rest), Value::Min(ours), Value::Min(theirs)) => *rest = beyond(*ours, *theirs),
        (Value::Gauge(rest), Value::Gauge(ours), Value::Gauge(theirs)) => rest.peak = beyond(ours.peak, theirs.peak),
        (Value::Histogram(rest), Value::Histogram(ours), Value::Histogram(theirs)) => {
            rest.min = beyond(ours.min, theirs.min);
            rest.max = beyond(ours.max, theirs.max);
        }
        _ => {}
    }
    rest
}

pub fn declaration(statistic: Statistic<'_>) -> &Declaration<'static> {
    statistic.declaration()
}

#[inline]
pub fn kind(value: &Value) -> &str {
    value.kind()
}

pub fn parts(value: &Value) -> Vec<Part<'_>> {
    value.parts()
}

/// Folds `other` into `value`. False if a sum saturated.
#[inline]
pub fn merge(value: &mut Value, other: &Value) -> bool {
    value.merge(other)
}

/// How many keys, buckets or unknown values it lists. A merge into the value takes time in proportion.
#[inline]
pub fn length(value: &Value) -> usize {
    match value {
        Value::Keyed(counts) => counts.iter().len(),
        Value::Histogram(distribution) => distribution.buckets().len(),
        Value::Unknown(unknown) => unknown.values.len(),
        _ => 0,
    }
}

/// A keyed value with no key, in which all this was counted past the cap.
pub fn overflowed(total: u64) -> Value {
    Value::Keyed(Counts::new(Vec::new(), total))
}

/// Whether the value was never updated.
pub fn is_blank(value: &Value) -> bool {
    *value == value.blank()
}
