//! The result of `show --cover`.

use super::spell::{self, counted};
use super::{amount, left, right, table, text};
use crate::dataset::number::{Scale, integer};
use crate::page::{CsvField, Page, Row, Sheet, Tone};
use crate::search::cover::Cover;

pub fn page(Cover { chosen, fired, inputs }: &Cover<'_>) -> Page {
    let summary = format!(
        "{} of {} are enough to fire all that the corpus fires: {}.",
        spell::whole(chosen.len()),
        counted(*inputs, "input", "inputs"),
        counted(*fired, "statistic or key", "statistics and keys")
    );
    let rows = chosen.iter().map(|(case, added)| Row {
        group: None,
        cells: vec![text(case.name(), Tone::Plain), amount(&integer(*added as u64), Scale::Count)],
    });
    let tables = table("", [left("Case"), right("Adds")], rows.collect()).into_iter().collect();
    Page { title: "A covering set".into(), summary: vec![summary], tables, ..Page::default() }
}

pub fn sheet<'a>(cover: &'a Cover<'_>) -> Sheet<'a> {
    Sheet::new(
        &[&["case", "adds"]],
        cover.chosen.iter().map(|(case, added)| vec![CsvField::text(case.name()), CsvField::number(Some(added))]),
    )
}
