//! CSV, with one row for each number. Columns may be added at the end, but never changed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::filter::Filter;
use super::spell::plain;
use crate::compare::{self, Change, Reading, Status, cases};
use crate::dataset::number::{Number, Scale, integer};
use crate::dataset::{Case, Dataset, Declaration, Statistic};
use crate::render::csv::{Field, Writer};

pub(super) const IDENTITY: [&str; 7] = ["key", "group", "name", "part", "kind", "unit", "noisy"];
pub(super) const VALUES: [&str; 4] = ["value", "description", "file", "line"];
const CHANGES: [&str; 7] = ["base", "new", "change", "percent", "status", "verdict", "description"];
const CASE: [&str; 2] = ["case", "depth"];

pub fn statistics(dataset: &Dataset, filter: Filter<'_>) -> Result<String> {
    let mut csv = Writer::new(&[&IDENTITY[..], &VALUES].concat())?;
    write_statistics(&mut csv, dataset, filter, &[])?;
    csv.finish()
}

pub fn statistics_by_case(dataset: &Dataset, filter: Filter<'_>) -> Result<String> {
    let mut csv = Writer::new(&[&IDENTITY[..], &VALUES, &CASE].concat())?;
    for case in &dataset.cases {
        let alone = dataset.of_case(Some(case), case.cells.iter().map(|(column, _)| *column));
        write_statistics(&mut csv, &alone, filter, &Vec::from_iter(case_fields(Some(case), &case.title())))?;
    }
    csv.finish()
}

/// Each row ends with `more`.
pub(super) fn write_statistics(
    csv: &mut Writer,
    dataset: &Dataset,
    filter: Filter<'_>,
    more: &[Field<'_>],
) -> Result<()> {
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
            fields.extend_from_slice(more);
            csv.row(&fields)?;
        }
    }
    Ok(())
}

pub fn changes(changes: &[&Change<'_>]) -> Result<String> {
    let mut csv = Writer::new(&[IDENTITY, CHANGES].concat())?;
    write_changes(&mut csv, changes, None)?;
    csv.finish()
}

/// A case that one side lacks has zeros there.
pub fn changes_by_case(base: &Dataset, new: &Dataset, filter: Filter<'_>) -> Result<String> {
    let mut csv = Writer::new(&[&IDENTITY[..], &CHANGES, &CASE].concat())?;
    let all: BTreeMap<_, _> = base.cases.iter().chain(&new.cases).map(|case| (&case.path, case)).collect();
    for (path, case) in all {
        let sides = [base, new].map(|side| (side, cases::find(&side.cases, path)));
        let touched = || {
            sides
                .iter()
                .flat_map(|(side, case)| case.iter().flat_map(|case| &case.cells).map(|(at, _)| &side.totals[*at]))
        };
        let [before, after] = sides.map(|(side, case)| {
            side.of_case(case, touched().filter_map(|it| side.column_of(it)).collect::<BTreeSet<_>>().into_iter())
        });
        let changes = compare::line_up(&before, &after);
        let kept: Vec<_> = changes.iter().filter(|change| filter.matches(change.statistic, &change.key())).collect();
        write_changes(&mut csv, &kept, Some(case))?;
    }
    csv.finish()
}

fn case_fields<'a>(case: Option<&Case>, title: &'a str) -> impl Iterator<Item = Field<'a>> + use<'a> {
    case.map(|case| [Field::Text(title), Field::Number(case.path.len().to_string())]).into_iter().flatten()
}

fn write_changes(csv: &mut Writer, changes: &[&Change<'_>], case: Option<&Case>) -> Result<()> {
    let title = case.map(Case::title).unwrap_or_default();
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
        fields.extend(case_fields(case, &title));
        csv.row(&fields)?;
    }
    Ok(())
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
