//! What is newly missed or no longer passed, and the reverse.

use anyhow::Result;
use indicatif::HumanCount;

use super::{faint, number, text};
use crate::dataset::remark::Kind;
use crate::page::{Cell, Page, Row, Table, Tone, left, right};
use crate::remarks::changes::{Census, Change, Movement, between};
use crate::render::csv::{Field, Writer};

/// `kinds` are those that were selected.
pub fn page(base: &Census, new: &Census, kinds: &[Kind]) -> Page {
    let changes = between(base, new);
    let groups = || changes.chunk_by(|a, b| a.movement == b.movement);
    let tallies = groups()
        .map(|group| format!("{} {}", HumanCount(group.iter().map(Change::size).sum()), group[0].movement.name()));
    let totals = kinds
        .iter()
        .filter(|kind| **kind != Kind::Analysis)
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
    let mut columns = vec![right("Base"), right("New")];
    columns.extend(has_hotness.then(|| right("Hotness")));
    columns.extend(["Pass", "Where", "Function", "Remark"].map(left));
    let tone = if movement.is_worse() { Tone::Worse } else { Tone::Better };
    let rows = changes.iter().map(|Change { identity, occurrences, base, new, .. }| {
        let example = &occurrences.example;
        let message = if example.message.is_empty() { &identity.name } else { &example.message };
        let mut cells = vec![number(*base), Cell { tone, ..number(*new) }];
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
        Writer::new(&["change", "pass", "name", "function", "base", "new", "hotness", "message", "where"])?;
    for Change { movement, identity, occurrences, base, new } in between(base, new) {
        writer.row(&[
            Field::Text(movement.name()),
            Field::Text(&identity.pass),
            Field::Text(&identity.name),
            Field::Text(&occurrences.example.function),
            Field::Number(base.to_string()),
            Field::Number(new.to_string()),
            Field::Number(occurrences.hotness.map(|hotness| hotness.to_string()).unwrap_or_default()),
            Field::Text(&occurrences.example.message),
            Field::Text(&occurrences.places()),
        ])?;
    }
    writer.finish()
}
