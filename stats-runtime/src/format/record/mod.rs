//! Writes a record, as `docs/reference/records.md` specifies. Reading one needs the `serde` feature.

#[cfg(feature = "serde")]
pub(crate) mod serde;

use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::json::{Json, JsonWriter, write_digits};
use crate::data::declaration::{Better, Unit};
use crate::data::snapshot::{Case, CaseValue, Coverage, Direction, Input, Origin, Snapshot, Statistic};
use crate::data::sort_by;
use crate::data::value::Value;

const FORMAT: &str = "stats-record";
const VERSION: u64 = 1;

/// Writes one statistic or case a line, so that a saved record diffs well.
///
/// `cases` stands in for the snapshot's own, so that they need never all be in memory. They must come in order of path,
/// with their values by position in this snapshot's catalog. `writer` names the process, if it may write another record.
#[cfg_attr(not(feature = "_live"), inline)]
pub fn write(
    snapshot: &Snapshot,
    writer: Option<&str>,
    cases: &mut dyn Iterator<Item = Case>,
    out: &mut dyn Write,
) -> fmt::Result {
    let mut json = JsonWriter::new(out);
    let mut cases = cases.peekable();
    json.object(|json| {
        for (key, value) in header(snapshot, cases.peek().is_some()).chain(writer.map(|it| ("writer", Json::text(it))))
        {
            value.write(json.line("\n  ").key(key));
        }
        json.line("\n  ").key("statistics").array(|json| {
            for line in statistic_lines(snapshot) {
                line.write(json.line("\n    "));
            }
            json.verbatim("\n  ");
        });
        if cases.peek().is_some() {
            let mut writer = CaseWriter::new(snapshot);
            json.line("\n  ").key("cases").array(|json| {
                // After an error, such as a full disk, the other cases are not worth gathering.
                let _ = cases.try_for_each(|case| writer.write(case, json.line("\n    ")));
                json.verbatim("\n  ");
            });
        }
        json.verbatim("\n");
    });
    json.verbatim("\n");
    json.finish()
}

/// A record may have millions of values in its cases, so what they have in common is worked out once.
struct CaseWriter {
    /// For each statistic, what goes before its value: `, "KEY": `.
    prefixes: Vec<String>,
    /// For each statistic, its place in order of key, if that is not its position: `a-b.X` comes before `a.X`.
    ranks: Option<Vec<usize>>,
    /// The current case's values. Appending to a string is much quicker than a call through `dyn Write`.
    members: String,
}

impl CaseWriter {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn new(snapshot: &Snapshot) -> Self {
        let mut keys: Vec<_> = snapshot.iter().map(Statistic::key).enumerate().collect();
        sort_by(&mut keys, |a, b| a.1.cmp(&b.1));
        let mut prefixes = vec![String::from(", "); keys.len()];
        let mut ranks = vec![0; keys.len()];
        for (rank, (position, key)) in keys.iter().enumerate() {
            JsonWriter::new(&mut prefixes[*position]).str(key).colon();
            ranks[*position] = rank;
        }
        Self { prefixes, ranks: (!ranks.is_sorted()).then_some(ranks), members: String::new() }
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    fn write(&mut self, mut case: Case, json: &mut JsonWriter<'_>) -> fmt::Result {
        let runs = core::mem::take(&mut case.runs);
        let end_of_runs = if runs.is_empty() { "" } else { "]" };
        json.object(|json| {
            // Keys that every case has are spelled out, to save testing them for escapes.
            json.verbatim(r#""path": "#);
            json.array(|json| case.path.iter().for_each(|name| _ = json.str(name)));
            self.write_values(r#", "values": {"#, &mut case.values, json);
            for (index, mut values) in runs.into_vec().into_iter().enumerate() {
                self.write_values(if index == 0 { r#", "runs": [{"# } else { ", {" }, &mut values, json);
            }
            json.verbatim(end_of_runs);
            if !case.undeclared.is_empty() {
                self.write_undeclared(&case.undeclared, json);
            }
            if case.input.is_some() || case.failure.is_some() || case.is_running {
                for (key, value) in optional_fields(&case) {
                    value.write(json.key(key));
                }
            }
        });
        json.finish()
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    fn write_undeclared(&self, positions: &[usize], json: &mut JsonWriter<'_>) {
        let mut separator = r#", "undeclared": ["#;
        for position in positions {
            let prefix = &self.prefixes[*position];
            json.verbatim(separator);
            json.verbatim(&prefix[", ".len()..prefix.len() - ": ".len()]);
            separator = ", ";
        }
        json.verbatim("]");
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    fn write_values(&mut self, start: &str, values: &mut [(usize, CaseValue)], json: &mut JsonWriter<'_>) {
        if let Some(ranks) = &self.ranks {
            sort_by(values, |a, b| ranks[a.0].cmp(&ranks[b.0]));
        }
        self.members.clear();
        // Writing to a string cannot fail.
        for (position, value) in values {
            let prefix = &self.prefixes[*position];
            if let CaseValue::Count(count) = value {
                self.members.push_str(prefix);
                _ = write_digits(&mut self.members, *count);
            } else {
                for value in written(&value.get()).iter() {
                    let _ = write!(self.members, "{prefix}{value}");
                }
            }
        }
        let members = self.members.strip_prefix(", ").unwrap_or_default();
        for text in [start, members, "}"] {
            json.verbatim(text);
        }
    }
}

/// The fields that most cases lack.
#[cfg_attr(not(feature = "_live"), inline)]
fn optional_fields(case: &Case) -> impl Iterator<Item = (&str, Json<'_>)> {
    let failed = case.failure.as_deref().map(|failure| ("failed", Json::text(failure)));
    let input = case.input.map(|input @ Input { processes, lost, is_test, is_summary, .. }| {
        let counts =
            [("processes", processes), ("lost", lost)].into_iter().chain(input.mixture().into_iter().flatten());
        let numbers = counts.map(|(name, count)| (name, Json::integer(count)));
        let marks = [is_test.then_some("test"), is_summary.then_some("summary")].into_iter().flatten();
        Json::object(numbers.chain(marks.map(|mark| (mark, Json::Bool(true)))))
    });
    input
        .map(|input| ("input", input))
        .into_iter()
        .chain(failed)
        .chain(case.is_running.then_some(("running", Json::Bool(true))))
}

#[cfg_attr(not(feature = "_live"), inline)]
fn header(snapshot: &Snapshot, has_cases: bool) -> impl Iterator<Item = (&str, Json<'_>)> {
    let Coverage {
        processes,
        scopes,
        lost,
        unfinished,
        has_dropped,
        has_dropped_cases,
        has_unmarked_cases,
        is_complete,
        is_baseline: _,
    } = snapshot.coverage;
    let fields = [
        Some(("format", Json::text(FORMAT))),
        Some(("version", Json::integer(VERSION))),
        Some(("processes", Json::integer(processes))),
        (scopes != 0).then_some(("scopes", Json::integer(scopes))),
        lost.map(|lost| ("lost", Json::integer(lost))),
        (unfinished != 0).then_some(("unfinished", Json::integer(unfinished))),
        has_dropped.then_some(("dropped", Json::Bool(true))),
        has_dropped_cases.then_some(("dropped_cases", Json::Bool(true))),
        (has_cases && !has_unmarked_cases).then_some(("marks_inputs", Json::Bool(true))),
        Some(("complete", Json::Bool(is_complete))),
    ];
    fields.into_iter().flatten()
}

#[cfg_attr(not(feature = "_live"), inline)]
fn statistic_lines(snapshot: &Snapshot) -> impl Iterator<Item = Json<'_>> {
    snapshot
        .iter()
        .flat_map(|statistic| written(statistic.value()).into_iter().map(move |value| statistic_line(statistic, value)))
}

#[cfg_attr(not(feature = "_live"), inline)]
fn statistic_line<'a>(statistic: Statistic<'a>, value: Json<'a>) -> Json<'a> {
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
        Origin::Plain => Some(("origin", Json::text("plain"))),
        Origin::DottedJson => Some(("origin", Json::text("dotted-json"))),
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

/// A value as the record has it. The values of an unknown kind cannot be merged, so that kind may have several.
#[cfg_attr(not(feature = "_live"), inline)]
pub fn written(value: &Value) -> Vec<Json<'_>> {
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
