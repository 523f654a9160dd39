//! What is newly missed or no longer passed, the reverse, and what analyses find now.

use anyhow::Result;
use indicatif::HumanCount;

use super::{faint, number, text};
use crate::dataset::number::{Scale, integer};
use crate::dataset::remark::Kind;
use crate::page::{Cell, Page, Row, Table, Tone, left, right};
use crate::remarks::changes::{Census, Change, Movement, between};
use crate::render::csv::{Field, Writer};
use crate::view::amount;
use crate::view::spell::{exact, plain};

/// `kinds` are those that were selected.
pub fn page(base: &Census, new: &Census, kinds: &[Kind]) -> Page {
    let changes = between(base, new);
    let groups = || changes.chunk_by(|a, b| a.movement == b.movement);
    let size = |change: &Change<'_>| if change.figure.is_some() { integer(1) } else { change.size() };
    let tallies = groups()
        .map(|group| format!("{} {}", exact(&group.iter().map(size).sum(), Scale::Count), group[0].movement.name()));
    let totals = kinds
        .iter()
        .filter(|kind| **kind != Kind::Analysis || base.count(**kind) + new.count(**kind) > 0)
        .map(|&kind| format!("{} → {} {}", HumanCount(base.count(kind)), HumanCount(new.count(kind)), kind.name()));
    let sentence = |parts: Vec<String>| if parts.is_empty() { "No change.".into() } else { parts.join(", ") + "." };
    Page {
        title: "Changes in remarks".into(),
        summary: vec![sentence(tallies.collect()), format!("In all: {}", sentence(totals.collect()))],
        tables: groups().map(|group| table(group[0].movement, group)).collect(),
    }
}

fn table(movement: Movement, changes: &[Change<'_>]) -> Table {
    let has_hotness = changes.iter().any(|change| change.occurrences.hotness.is_some());
    let mut columns = Vec::from_iter((movement == Movement::Remeasured).then(|| left("Figure")));
    columns.extend(["Base", "New"].map(right));
    columns.extend(has_hotness.then(|| right("Hotness")));
    columns.extend(["Pass", "Where", "Function", "Remark"].map(left));
    let tone = movement.is_worse().map_or(Tone::Plain, |is_worse| if is_worse { Tone::Worse } else { Tone::Better });
    let rows = changes.iter().map(|Change { identity, occurrences, figure, base, new, .. }| {
        let example = &occurrences.example;
        let message = if example.message.is_empty() { &identity.name } else { &example.message };
        let mut cells = Vec::from_iter(figure.map(text));
        cells.extend([amount(base, Scale::Count), Cell { tone, ..amount(new, Scale::Count) }]);
        cells.extend(has_hotness.then(|| occurrences.hotness.map(number).unwrap_or_default()));
        cells.extend([
            text(&identity.pass),
            faint(occurrences.places()),
            text(&example.function),
            text(message.trim()),
        ]);
        Row { group: None, cells }
    });
    let (initial, rest) = movement.name().split_at(1);
    Table { title: initial.to_uppercase() + rest, columns, rows: rows.collect() }
}

pub fn csv(base: &Census, new: &Census) -> Result<String> {
    let mut writer =
        Writer::new(&["change", "pass", "name", "function", "base", "new", "hotness", "message", "where", "figure"])?;
    for Change { movement, identity, occurrences, figure, base, new } in between(base, new) {
        writer.row(&[
            Field::Text(movement.name()),
            Field::Text(&identity.pass),
            Field::Text(&identity.name),
            Field::Text(&occurrences.example.function),
            Field::Number(plain(&base, 9)),
            Field::Number(plain(&new, 9)),
            Field::Number(occurrences.hotness.map(|hotness| hotness.to_string()).unwrap_or_default()),
            Field::Text(&occurrences.example.message),
            Field::Text(&occurrences.places()),
            Field::Text(figure.unwrap_or_default()),
        ])?;
    }
    writer.finish()
}
