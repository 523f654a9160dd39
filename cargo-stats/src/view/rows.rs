//! CSV, with one row for each number. Columns may be added at the end, but never changed.

use anyhow::Result;
use stats_runtime::{__tooling as tooling, Snapshot, Statistic};

use super::filter::Filter;
use super::spell::plain;
use crate::compare::number::{self, Number, Scale, integer};
use crate::compare::{Change, Reading, Status};
use crate::render::csv::{Field, Writer};

const IDENTITY: [&str; 7] = ["key", "group", "name", "part", "kind", "unit", "noisy"];

pub fn statistics(snapshot: &Snapshot, filter: Filter<'_>) -> Result<String> {
    let mut csv = Writer::new(&[&IDENTITY[..], &["value", "description", "file", "line"]].concat())?;
    for statistic in snapshot.iter().filter(|statistic| filter.keeps_any(*statistic)) {
        let parts = tooling::parts(statistic).filter(|(key, part)| filter.keeps(statistic, key, part));
        let mut parts: Vec<_> =
            parts.map(|(key, part)| (key, part.suffix, number::of_part(statistic, &part))).collect();
        if parts.is_empty() {
            parts.push((statistic.key(), None, None));
        }
        for (key, suffix, value) in parts {
            let line = Some(integer(statistic.line())).filter(|_| !statistic.file().is_empty());
            let mut fields = identity(statistic, &key, suffix, statistic.is_noisy());
            fields.extend([
                field(value),
                Field::Text(statistic.description()),
                Field::Text(statistic.file()),
                field(line),
            ]);
            csv.row(&fields)?;
        }
    }
    csv.finish()
}

pub fn changes(changes: &[&Change<'_>]) -> Result<String> {
    let headings = ["base", "new", "change", "percent", "status", "verdict", "description"];
    let mut csv = Writer::new(&[IDENTITY, headings].concat())?;
    for change in changes {
        let key = change.key();
        let mut fields = identity(change.statistic, &key, change.suffix.as_deref(), change.is_noisy);
        let reported = |reading: &Reading| reading.number().filter(|_| *reading != Reading::Absent);
        let percent = change.relative().map(|relative| relative * integer(100));
        fields.extend([reported(&change.base), reported(&change.new), change.difference(), percent].map(field));
        let status = match change.status() {
            Status::Same => "same",
            Status::New => "new",
            Status::Gone => "gone",
            Status::Rose | Status::Fell | Status::Differs | Status::GainedData | Status::LostData => "changed",
        };
        let is_better = change.better().and_then(|better| change.is_improvement(better));
        let verdict = is_better.map_or("", |is_better| if is_better { "better" } else { "worse" });
        fields.extend([status, verdict, change.statistic.description()].map(Field::Text));
        csv.row(&fields)?;
    }
    csv.finish()
}

fn identity<'a>(statistic: Statistic<'a>, key: &'a str, suffix: Option<&'a str>, is_noisy: bool) -> Vec<Field<'a>> {
    let unit = match Scale::of(statistic, suffix) {
        Scale::Count => "count",
        Scale::Bytes => "bytes",
        Scale::Nanoseconds => "nanoseconds",
        Scale::Quotient => "quotient",
        Scale::Decimal => "",
    };
    let noisy = if is_noisy { "true" } else { "false" };
    [key, statistic.group(), statistic.name(), suffix.unwrap_or(""), statistic.kind(), unit, noisy]
        .map(Field::Text)
        .into()
}

fn field(number: Option<Number>) -> Field<'static> {
    Field::Number(number.map(|number| plain(&number, 9)).unwrap_or_default())
}
