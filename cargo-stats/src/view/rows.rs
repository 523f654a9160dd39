//! CSV, with one row for each number. Columns may be added at the end, but never changed.

use std::collections::BTreeSet;

use super::filter::NumberFilter;
use super::spell::plain;
use crate::dataset::number::{Number, Scale, integer};
use crate::dataset::{Case, Dataset, Declaration, Statistic};
use crate::gate::pairing::{self, Change, SideValue, Sides, Status};
use crate::page::{CsvField, Sheet};

pub(super) const IDENTITY: [&str; 7] = ["key", "group", "name", "part", "kind", "unit", "noisy"];
pub(super) const VALUES: [&str; 4] = ["value", "description", "file", "line"];
const CHANGES: [&str; 7] = ["base", "new", "change", "percent", "status", "verdict", "description"];
const CASE: [&str; 2] = ["case", "depth"];

pub fn statistics<'a>(dataset: &Dataset, filter: NumberFilter<'_>) -> Sheet<'a> {
    Sheet::new(&[&IDENTITY, &VALUES], of_statistics(dataset, filter, &[]))
}

pub fn statistics_by_case<'a>(dataset: &'a Dataset, filter: NumberFilter<'a>) -> Sheet<'a> {
    let rows = dataset.cases.iter().flat_map(move |case| {
        let alone = dataset.of_case(Some(case), case.values.iter().map(|(column, _)| *column));
        of_statistics(&alone, filter, &case_fields(case))
    });
    Sheet::new(&[&IDENTITY, &VALUES, &CASE], rows)
}

/// Each row ends with `more`.
pub(super) fn of_statistics(dataset: &Dataset, filter: NumberFilter<'_>, more: &[CsvField]) -> Vec<Vec<CsvField>> {
    let mut rows = Vec::new();
    for statistic in dataset.totals.iter().filter(|statistic| filter.keeps_any(statistic)) {
        let parts = statistic.parts().filter(|part| filter.keeps(statistic, part));
        let mut parts: Vec<_> = parts.map(|part| (part.key, part.suffix, part.number)).collect();
        let Declaration { description, file, line, .. } = &statistic.declaration;
        if parts.is_empty() {
            parts.push((statistic.key.clone(), None, None));
        }
        for (key, suffix, value) in parts {
            let mut fields = identity(statistic, &key, suffix, statistic.is_noisy());
            fields.extend([
                field(value),
                CsvField::text(&**description),
                CsvField::text(&**file),
                CsvField::number(Some(line).filter(|_| !file.is_empty())),
            ]);
            fields.extend_from_slice(more);
            rows.push(fields);
        }
    }
    rows
}

pub fn changes<'a>(changes: Vec<&'a Change<'_>>) -> Sheet<'a> {
    Sheet::new(&[&IDENTITY, &CHANGES], changes.into_iter().map(of_change))
}

/// A case that one side lacks has zeros there.
pub fn changes_by_case<'a>(sides: Sides<&'a Dataset>, filter: NumberFilter<'a>) -> Sheet<'a> {
    let rows =
        sides.map(|side| side.cases.iter()).in_step(|base, new| base.path.cmp(&new.path)).flat_map(move |cases| {
            let values = sides.zip(cases).into_iter().filter_map(|(side, case)| Some((side, &case?.values)));
            let touched: Vec<_> =
                values.flat_map(|(side, values)| values.iter().map(|(column, _)| &side.totals[*column])).collect();
            let alone = sides.zip(cases).map(|(side, case)| {
                side.of_case(
                    case,
                    touched.iter().filter_map(|it| side.column_of(it)).collect::<BTreeSet<_>>().into_iter(),
                )
            });
            let changes = pairing::line_up(alone.as_ref(), None);
            let more = cases.either().map(case_fields);
            let kept = changes.iter().filter(|change| filter.matches(change.statistic, &change.key()));
            kept.map(|change| of_change(change).into_iter().chain(more.iter().flatten().cloned()).collect())
                .collect::<Vec<_>>()
        });
    Sheet::new(&[&IDENTITY, &CHANGES, &CASE], rows)
}

fn case_fields(case: &Case) -> [CsvField; 2] {
    [CsvField::Text(case.title()), CsvField::Number(case.path.len().to_string())]
}

fn of_change(change: &Change<'_>) -> Vec<CsvField> {
    let mut fields = identity(change.statistic, &change.key(), change.suffix.as_deref(), change.is_noisy);
    let reported = |reading: &SideValue| reading.number().filter(|_| *reading != SideValue::Absent);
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
    fields.extend([status, verdict, &change.statistic.declaration.description].map(CsvField::text));
    fields
}

fn identity(statistic: &Statistic, key: &str, suffix: Option<&str>, is_noisy: bool) -> Vec<CsvField> {
    let unit = match statistic.scale(suffix) {
        Scale::Count => "count",
        Scale::Bytes => "bytes",
        Scale::Nanoseconds => "nanoseconds",
        Scale::Quotient => "quotient",
        Scale::Decimal => "",
    };
    let noisy = if is_noisy { "true" } else { "false" };
    [key, statistic.group(), statistic.name(), suffix.unwrap_or(""), statistic.kind(), unit, noisy]
        .map(CsvField::text)
        .into()
}

fn field(number: Option<Number>) -> CsvField {
    CsvField::number(number.map(|number| plain(&number, 9)))
}
