//! Counts by pass, name and kind, and the ranking of reasons.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use indicatif::HumanCount;

use super::{faint, number, text};
use crate::dataset::remark::ParsedKind;
use crate::dataset::symbol;
use crate::page::{Cell, Chart, CsvField, Page, Row, Sheet, Table, left, right};
use crate::remarks::summary::{Reason, RemarkCount, Summary};
use crate::view::spell::counted;

type Ranked<'a> = [(&'a Reason, &'a RemarkCount)];

/// `kinds` are those that were selected. At most `limit` reasons are ranked.
pub fn page(summary: &Summary, files: usize, kinds: &[ParsedKind], limit: usize) -> Page {
    let ranked = summary.ranked();
    let functions = by_function(summary, kinds, limit);
    let [total, files] = [counted(sum(&ranked, |_| true), "remark", "remarks"), counted(files, "file", "files")];
    let of_kind =
        |&kind: &ParsedKind| format!("{} {}", HumanCount(sum(&ranked, |reason| reason.kind == kind)), kind.name());
    let by_kind: Vec<_> = kinds.iter().map(of_kind).collect();
    let mut summary = vec![format!("{total} in {files}: {}.", by_kind.join(", "))];

    let has_misses = kinds.contains(&ParsedKind::Missed);
    let reasons: Vec<_> =
        ranked.iter().filter(|(reason, _)| !has_misses || reason.kind == ParsedKind::Missed).copied().collect();
    if reasons.len() > limit {
        let all = counted(reasons.len(), "reason", "reasons");
        summary.push(format!("The commonest {limit} of {all} are shown. --format html or csv has them all."));
    }
    let title = if has_misses { "Reasons for misses" } else { "Reasons" };
    let tables = [
        counts("By pass", &ranked, kinds, |reason| (None, &reason.pass)),
        counts("By name", &ranked, kinds, |reason| (Some(&reason.pass), &reason.name)),
        functions,
        ranking(title, &reasons[..reasons.len().min(limit)]),
    ];
    let tables = tables.into_iter().filter(|table| !table.rows.is_empty()).collect();
    Page { title: "Remarks".into(), summary, tables, ..Page::default() }
}

fn sum(ranked: &Ranked<'_>, is_wanted: impl Fn(&Reason) -> bool) -> u64 {
    ranked.iter().filter(|(reason, _)| is_wanted(reason)).map(|(_, count)| count.remarks).sum()
}

/// `label` gives a row's group and its first cell. The largest groups come first, and the largest rows in each.
fn counts(title: &str, ranked: &Ranked<'_>, kinds: &[ParsedKind], label: fn(&Reason) -> (Option<&str>, &str)) -> Table {
    let mut groups = BTreeMap::<_, u64>::new();
    let mut rows = BTreeMap::<_, [u64; ParsedKind::ALL.len()]>::new();
    for (reason, count) in ranked {
        *groups.entry(label(reason).0).or_default() += count.remarks;
        rows.entry(label(reason)).or_default()[reason.kind as usize] += count.remarks;
    }
    let mut rows: Vec<_> =
        rows.into_iter().map(|(label, counts)| (label, counts, counts.iter().sum::<u64>())).collect();
    rows.sort_by_key(|&((group, _), _, total)| (Reverse(groups[&group]), group, Reverse(total)));
    let largest = rows.iter().map(|(.., total)| *total).fold(1, u64::max);

    // One kind's count is the total.
    let kinds = if kinds.len() > 1 { kinds } else { &[] };
    let mut columns = vec![left(if groups.contains_key(&None) { "Pass" } else { "Name" })];
    columns.extend(kinds.iter().map(heading).chain(["Total"]).map(right));
    let rows = rows.into_iter().map(|((group, name), counts, total)| {
        let mut cells = vec![text(name)];
        cells.extend(kinds.iter().map(|&kind| number(counts[kind as usize])));
        cells.push(with_bar(total, largest));
        Row { group: group.map(Into::into), cells }
    });
    Table { title: title.into(), columns, rows: rows.collect(), ..Table::default() }
}

/// Those with the most misses first, if misses were selected.
fn by_function(summary: &Summary, kinds: &[ParsedKind], limit: usize) -> Table {
    let mut functions: Vec<_> = summary.functions().into_iter().collect();
    functions.sort_by_key(|(_, counts)| Reverse((counts[ParsedKind::Missed as usize], counts.iter().sum::<u64>())));
    let shown = if functions.len() > limit {
        format!(": the first {limit} of {}", HumanCount(functions.len() as u64))
    } else {
        String::new()
    };
    let rows = functions.into_iter().take(limit).map(|(name, counts)| Row {
        group: None,
        cells: kinds.iter().map(|kind| number(counts[*kind as usize])).chain([text(name)]).collect(),
    });
    let columns = kinds.iter().map(heading).map(right).chain([left("Function")]).collect();
    Table { title: format!("By function{shown}"), columns, rows: rows.collect(), ..Table::default() }
}

fn heading(kind: &ParsedKind) -> &'static str {
    match kind {
        ParsedKind::Passed => "Passed",
        ParsedKind::Missed => "Missed",
        ParsedKind::Analysis => "Analysis",
    }
}

fn ranking(title: &str, reasons: &Ranked<'_>) -> Table {
    let has_hotness = reasons.iter().any(|(_, count)| count.hotness.is_some());
    let mut columns = vec![right("Count")];
    columns.extend(has_hotness.then(|| right("Hotness")));
    columns.extend(["Pass", "Example", "Reason"].map(left));
    let rows = reasons.iter().map(|(reason, count)| {
        let hotness = |sum: u128| match u64::try_from(sum) {
            Ok(sum) => number(sum),
            Err(_) => Cell { order: Some(sum as f64), ..text(format!("{:.2e}", sum as f64)) },
        };
        let mut cells = vec![with_bar(count.remarks, reasons[0].1.remarks)];
        cells.extend(has_hotness.then(|| count.hotness.map(hotness).unwrap_or_default()));
        let wording = if reason.template.is_empty() { &reason.name } else { &reason.template };
        cells.extend([text(&reason.pass), faint(example(count)), text(wording.trim())]);
        Row { group: None, cells }
    });
    Table { title: title.into(), columns, rows: rows.collect(), ..Table::default() }
}

fn with_bar(value: u64, largest: u64) -> Cell {
    Cell { chart: Some(Chart::Bar(value as f64 / largest as f64)), ..number(value) }
}

fn example(RemarkCount { example, .. }: &RemarkCount) -> String {
    example.location.as_ref().map_or_else(|| symbol::readable(&example.function), ToString::to_string)
}

pub fn sheet(summary: &Summary) -> Sheet<'_> {
    let rows = summary.ranked().into_iter().map(|(reason, count)| {
        vec![
            CsvField::text(reason.kind.name()),
            CsvField::text(&*reason.pass),
            CsvField::text(&*reason.name),
            CsvField::text(&*reason.template),
            CsvField::Number(count.remarks.to_string()),
            CsvField::number(count.hotness),
            CsvField::text(example(count)),
        ]
    });
    Sheet::new(&[&["kind", "pass", "name", "reason", "count", "hotness", "example"]], rows)
}
