//! The record format, which `docs/record-format.md` specifies.

#[cfg(feature = "serde")]
pub(crate) mod cases;
#[cfg(feature = "serde")]
mod json;
#[cfg(feature = "serde")]
mod read;
#[cfg(feature = "serde")]
pub(crate) mod serde;

use alloc::string::ToString;
use alloc::vec;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use crate::data::declaration::{Better, Unit};
use crate::data::snapshot::{Case, Coverage, Direction, Origin, Snapshot, Statistic};
use crate::data::value::{Json, Quoted, Value};

const FORMAT: &str = "stats-record";
const VERSION: u64 = 1;

/// One statistic or case a line, so that a saved record diffs well. The cases come apart from the snapshot, so that
/// they need never all be in memory.
#[cfg_attr(not(feature = "_live"), inline)]
pub fn write(snapshot: &Snapshot, cases: &mut dyn Iterator<Item = Case>, out: &mut dyn Write) -> fmt::Result {
    out.write_str("{\n")?;
    for (key, value) in header(snapshot) {
        writeln!(out, "  {}: {value},", Quoted(key))?;
    }
    out.write_str("  \"statistics\": [")?;
    for (index, line) in lines(snapshot).enumerate() {
        write!(out, "{}\n    {}", if index == 0 { "" } else { "," }, line)?;
    }
    for (index, case) in cases.enumerate() {
        write!(out, "{}\n    {}", if index == 0 { "\n  ],\n  \"cases\": [" } else { "," }, case_line(&case))?;
    }
    out.write_str("\n  ]\n}\n")
}

#[cfg_attr(not(feature = "_live"), inline)]
fn case_line(case: &Case) -> Json<'_> {
    let path = Json::Array(case.path.iter().map(|name| Json::text(name)).collect());
    let values = case.values.iter().flat_map(|(key, value)| values(value).into_iter().map(|value| (&**key, value)));
    let failure = case.failure.as_deref().map(|failure| ("failed", Json::text(failure)));
    Json::object([("path", path), ("values", Json::object(values))].into_iter().chain(failure))
}

#[cfg_attr(not(feature = "_live"), inline)]
fn header(snapshot: &Snapshot) -> impl Iterator<Item = (&str, Json<'_>)> {
    let Coverage { processes, scopes, lost, unfinished, has_dropped, has_dropped_cases, is_complete } =
        snapshot.coverage;
    let fields = [
        Some(("format", Json::text(FORMAT))),
        Some(("version", Json::integer(VERSION))),
        Some(("processes", Json::integer(processes))),
        (scopes != 0).then_some(("scopes", Json::integer(scopes))),
        lost.map(|lost| ("lost", Json::integer(lost))),
        (unfinished != 0).then_some(("unfinished", Json::integer(unfinished))),
        has_dropped.then_some(("dropped", Json::Bool(true))),
        has_dropped_cases.then_some(("dropped_cases", Json::Bool(true))),
        Some(("complete", Json::Bool(is_complete))),
    ];
    fields.into_iter().flatten()
}

#[cfg_attr(not(feature = "_live"), inline)]
fn lines(snapshot: &Snapshot) -> impl Iterator<Item = Json<'_>> {
    snapshot.iter().flat_map(|statistic| values(statistic.value()).into_iter().map(move |value| line(statistic, value)))
}

#[cfg_attr(not(feature = "_live"), inline)]
fn line<'a>(statistic: Statistic<'a>, value: Json<'a>) -> Json<'a> {
    let better = match statistic.declaration().direction {
        Direction::Unstated => Json::Null,
        Direction::Stated(Better::Higher) => Json::text("higher"),
        Direction::Stated(Better::Lower) => Json::text("lower"),
        Direction::Conflict => Json::text("conflict"),
    };
    let unit = match statistic.unit() {
        Unit::Count => "count",
        Unit::Bytes => "bytes",
        Unit::Nanoseconds => "nanoseconds",
    };
    let origin = match statistic.declaration().origin {
        Origin::Declared => None,
        Origin::LlvmJson => Some(("origin", Json::text("llvm-json"))),
        Origin::LlvmText => Some(("origin", Json::text("llvm-text"))),
    };
    // Keys that overflow set `noisy` too, and leave the total steady.
    let has_noisy_total = statistic.declaration().noisy && statistic.value().has_overflowed_keys();
    let fields = [
        ("group", Json::text(statistic.group())),
        ("name", Json::text(statistic.name())),
        ("kind", Json::text(statistic.kind())),
        ("value", value),
        ("description", Json::text(statistic.description())),
        ("better", better),
        ("noisy", Json::Bool(statistic.is_noisy())),
        ("unit", Json::text(unit)),
        ("crate", Json::text(statistic.crate_name())),
        ("file", Json::text(statistic.file())),
        ("line", Json::integer(statistic.line())),
    ];
    Json::object(fields.into_iter().chain(origin).chain(has_noisy_total.then_some(("noisy_total", Json::Bool(true)))))
}

/// One, unless the kind is unknown.
#[cfg_attr(not(feature = "_live"), inline)]
fn values(value: &Value) -> Vec<Json<'_>> {
    let parts = || value.parts().into_iter().map(|part| (part.suffix.unwrap_or("level"), Json::optional(part.number)));
    vec![match value {
        Value::Counter(count) => Json::integer(*count),
        Value::Max(extreme) | Value::Min(extreme) => Json::optional(*extreme),
        Value::Gauge(_) | Value::Ratio(_) | Value::Timer(_) => Json::object(parts()),
        Value::Histogram(distribution) => {
            let buckets = distribution.buckets().iter().map(|bucket| {
                Json::Array(vec![Json::integer(bucket.low), Json::integer(bucket.high), Json::integer(bucket.count)])
            });
            Json::object(parts().chain([("buckets", Json::Array(buckets.collect()))]))
        }
        Value::Keyed(counts) => Json::object([
            ("keys", Json::object(counts.iter().map(|(key, count)| (key, Json::integer(count))))),
            ("overflow", Json::integer(counts.overflow())),
        ]),
        Value::Decimal(decimal) => Json::Text(decimal.to_string().into()),
        Value::Unknown(unknown) => return unknown.values.clone(),
    }]
}
