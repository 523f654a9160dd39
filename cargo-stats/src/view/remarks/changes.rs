//! What is newly missed or no longer passed, the reverse, and what analyses find now.

use indicatif::HumanCount;
use num_traits::ToPrimitive;

use super::{faint, number, text};
use crate::dataset::number::{Scale, integer};
use crate::dataset::remark::ParsedKind;
use crate::page::{Cell, CsvField, Page, Row, Sheet, Table, Tone, anchor, left, right};
use crate::remarks::changes::{Census, RemarkChange, Transition, between};
use crate::view::amount;
use crate::view::spell::{exact, plain};

/// `kinds` are those that were selected.
pub fn page(base: &Census, new: &Census, kinds: &[ParsedKind]) -> Page {
    let changes = between(base, new);
    let groups = || changes.chunk_by(|a, b| a.movement == b.movement);
    let size = |change: &RemarkChange<'_>| if change.figure.is_some() { integer(1) } else { change.size() };
    let tallies = groups()
        .map(|group| format!("{} {}", exact(&group.iter().map(size).sum(), Scale::Count), group[0].movement.name()));
    let totals = kinds
        .iter()
        .filter(|kind| **kind != ParsedKind::Analysis || base.count(**kind) + new.count(**kind) > 0)
        .map(|&kind| format!("{} → {} {}", HumanCount(base.count(kind)), HumanCount(new.count(kind)), kind.name()));
    let sentence = |parts: Vec<String>| if parts.is_empty() { "No change.".into() } else { parts.join(", ") + "." };
    Page {
        title: "Changes in remarks".into(),
        summary: vec![sentence(tallies.collect()), format!("In all: {}", sentence(totals.collect()))],
        tables: groups().map(|group| table(group[0].movement, group)).collect(),
        ..Page::default()
    }
}

/// What changed in one case, and each change as its function and one line.
pub fn in_case(name: &str, changes: &[RemarkChange<'_>], most: usize) -> (Table, Vec<(String, String)>) {
    // A remark that was there before has changed in number, or in one of its figures.
    let what = |change: &RemarkChange<'_>| {
        let [base, new] = [&change.base, &change.new].map(|it| exact(it, Scale::Count));
        match change.figure {
            Some(figure) => format!("{figure} {base} -> {new}"),
            None if [&*base, &*new] == ["0", "1"] || [&*base, &*new] == ["1", "0"] => change.movement.name().into(),
            None if [&*base, &*new].contains(&"0") => format!("{}, {base} -> {new} times", change.movement.name()),
            None => format!("{} {base} -> {new} times", change.identity.kind.name()),
        }
    };
    let line = |change: &RemarkChange<'_>| format!("{}: {}", what(change), message(change));
    let lines = changes.iter().map(|change| (change.identity.function.clone(), line(change))).collect();
    let rows = changes.iter().map(|change| {
        let RemarkChange { movement, identity, occurrences, base, new, .. } = change;
        let cells =
            [faint(occurrences.places()), text(&identity.function), text(&identity.pass), text(message(change))];
        let moved = Cell { order: (new - base).to_f64(), tone: tone(*movement), ..text(what(change)) };
        Row { group: None, cells: [moved].into_iter().chain(cells).collect() }
    });
    let shown = if changes.len() > most { format!(": the first {most} of {}", changes.len()) } else { String::new() };
    let title = format!("Remarks that changed in {name}{shown}");
    let columns = ["Change", "Where", "Function", "Pass", "Remark"].map(left).into();
    let table =
        Table { title, columns, rows: rows.collect(), anchor: Some(anchor(["remarks", name])), ..Table::default() };
    (table.capped(most), lines)
}

fn message<'a>(change: &RemarkChange<'a>) -> &'a str {
    Some(change.occurrences.example.message.trim()).filter(|it| !it.is_empty()).unwrap_or(&change.identity.name)
}

fn tone(movement: Transition) -> Tone {
    movement.is_worse().map_or(Tone::Plain, |is_worse| if is_worse { Tone::Worse } else { Tone::Better })
}

fn table(movement: Transition, changes: &[RemarkChange<'_>]) -> Table {
    let has_hotness = changes.iter().any(|change| change.occurrences.hotness.is_some());
    let mut columns = Vec::from_iter((movement == Transition::Remeasured).then(|| left("Figure")));
    columns.extend(["Base", "New"].map(right));
    columns.extend(has_hotness.then(|| right("Hotness")));
    columns.extend(["Pass", "Where", "Function", "Remark"].map(left));
    let rows = changes.iter().map(|change @ RemarkChange { identity, occurrences, figure, base, new, .. }| {
        let example = &occurrences.example;
        let mut cells = Vec::from_iter(figure.map(text));
        cells.extend([amount(base, Scale::Count), Cell { tone: tone(movement), ..amount(new, Scale::Count) }]);
        cells.extend(has_hotness.then(|| occurrences.hotness.map(number).unwrap_or_default()));
        cells.extend([
            text(&identity.pass),
            faint(occurrences.places()),
            text(&example.function),
            text(message(change)),
        ]);
        Row { group: None, cells }
    });
    let (initial, rest) = movement.name().split_at(1);
    Table { title: initial.to_uppercase() + rest, columns, rows: rows.collect(), ..Table::default() }
}

pub fn sheet<'a>(base: &'a Census, new: &'a Census) -> Sheet<'a> {
    let rows =
        between(base, new).into_iter().map(|RemarkChange { movement, identity, occurrences, figure, base, new }| {
            vec![
                CsvField::text(movement.name()),
                CsvField::text(&*identity.pass),
                CsvField::text(&*identity.name),
                CsvField::text(&*occurrences.example.function),
                CsvField::Number(plain(&base, 9)),
                CsvField::Number(plain(&new, 9)),
                CsvField::number(occurrences.hotness),
                CsvField::text(&*occurrences.example.message),
                CsvField::text(occurrences.places()),
                CsvField::text(figure.unwrap_or_default()),
            ]
        });
    Sheet::new(&[&["change", "pass", "name", "function", "base", "new", "hotness", "message", "where", "figure"]], rows)
}
