//! CSV, with one row for each number. Columns may be added at the end, but never changed.

use anyhow::Result;

use super::filter::Filter;
use super::spell::plain;
use crate::compare::{Change, Reading, Status};
use crate::dataset::number::{Number, Scale, integer};
use crate::dataset::{Dataset, Declaration, Statistic};
use crate::render::csv::{Field, Writer};

const IDENTITY: [&str; 7] = ["key", "group", "name", "part", "kind", "unit", "noisy"];

pub fn statistics(dataset: &Dataset, filter: Filter<'_>) -> Result<String> {
    let mut csv = Writer::new(&[&IDENTITY[..], &["value", "description", "file", "line"]].concat())?;
    for statistic in dataset.totals.iter().filter(|statistic| filter.keeps_any(statistic)) {
        let parts = statistic.parts().filter(|part| filter.keeps(statistic, part));
        let mut parts: Vec<_> = parts.map(|part| (part.key, part.suffix, part.number)).collect();
        let Declaration { description, file, line, .. } = &statistic.declaration;
        if parts.is_empty() {
            parts.push((statistic.key.clone(), None, None));
        }
        for (key, suffix, value) in parts {
            let line = Some(integer(*line)).filter(|_| !file.is_empty());
            let mut fields = identity(statistic, &key, suffix, statistic.is_noisy());
            fields.extend([field(value), Field::Text(description), Field::Text(file), field(line)]);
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
        fields.extend([status, verdict, &change.statistic.declaration.description].map(Field::Text));
        csv.row(&fields)?;
    }
    csv.finish()
}

fn identity<'a>(statistic: &'a Statistic, key: &'a str, suffix: Option<&'a str>, is_noisy: bool) -> Vec<Field<'a>> {
    let unit = match statistic.scale(suffix) {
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
