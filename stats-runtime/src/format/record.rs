//! Writes the record format, which `docs/record-format.md` specifies.

use core::fmt::{self, Write};

use super::json::{Json, Quoted};
use crate::meta::{Better, Unit};
use crate::snapshot::{Direction, Snapshot, Statistic, Value};

const FORMAT: &str = "stats-record";
const VERSION: u64 = 1;

/// One statistic a line, so that a saved record diffs well.
pub fn write(snapshot: &Snapshot, out: &mut dyn Write) -> fmt::Result {
    out.write_str("{\n")?;
    for (key, value) in header(snapshot) {
        writeln!(out, "  {}: {value},", Quoted(key))?;
    }
    out.write_str("  \"statistics\": [")?;
    for (index, statistic) in snapshot.iter().enumerate() {
        write!(out, "{}\n    {}", if index == 0 { "" } else { "," }, line(statistic))?;
    }
    out.write_str("\n  ]\n}\n")
}

fn header(snapshot: &Snapshot) -> [(&'static str, Json<'static>); 4] {
    [
        ("format", Json::text(FORMAT)),
        ("version", Json::integer(VERSION)),
        ("processes", Json::integer(snapshot.processes)),
        ("complete", Json::Bool(snapshot.complete)),
    ]
}

fn line(statistic: Statistic<'_>) -> Json<'_> {
    let better = match statistic.declaration().direction {
        Direction::Unstated => Json::Null,
        Direction::Stated(Better::Higher) => Json::text("higher"),
        Direction::Stated(Better::Lower) => Json::text("lower"),
        Direction::Conflict => Json::text("conflict"),
    };
    let unit = match statistic.unit() {
        Unit::Count => "count",
        Unit::Bytes => "bytes",
    };
    Json::object([
        ("group", Json::text(statistic.group())),
        ("name", Json::text(statistic.name())),
        ("kind", Json::text(statistic.kind())),
        ("value", value(statistic.value())),
        ("description", Json::text(statistic.description())),
        ("better", better),
        ("noisy", Json::Bool(statistic.declaration().noisy)),
        ("unit", Json::text(unit)),
        ("crate", Json::text(statistic.crate_name())),
        ("file", Json::text(statistic.file())),
        ("line", Json::integer(statistic.line())),
    ])
}

fn value(value: &Value) -> Json<'_> {
    match value {
        Value::Counter(count) => Json::integer(*count),
        Value::Max(extreme) | Value::Min(extreme) => Json::optional(*extreme),
    }
}
