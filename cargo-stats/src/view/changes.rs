//! The page of `diff`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use num_traits::{Signed, ToPrimitive};

use super::spell::{self, counted};
use super::{amount, description, left, right, row, table, text};
use crate::gate::pairing::{Change, SideValue, Status};
use crate::gate::renames::Rename;
use crate::page::{Cell, Chart, Page, Row, Table, Tone, anchor};

pub fn page(changes: &[&Change<'_>]) -> Page {
    let summary = [summary(changes)].into_iter().chain(changes.iter().filter_map(|change| overflow(change))).collect();
    Page { title: "Changes in statistics".into(), summary, tables: tables("", changes), ..Page::default() }
}

/// A sentence that names at most `most` of them.
pub fn renames(renames: &[Rename], most: usize) -> Option<String> {
    let spelled = |Rename { is_input, names }: &Rename| {
        format!("{}{} to {}", if *is_input { "the input " } else { "" }, names.base, names.new)
    };
    let list = spell::list(renames.iter().map(spelled), most);
    (!renames.is_empty()).then(|| format!("Renamed, with the same values: {list}."))
}

pub(super) fn overflow(change: &Change<'_>) -> Option<String> {
    let key = &change.statistic.key;
    let total = change.is_overflow().then(|| change.key())?;
    Some(format!("Where one side has only the total of the keyed statistic {key}, its counts are added up as {total}."))
}

/// Noisy statistics have a table of their own, or their jitter would bury the rest.
pub fn tables(title: &str, changes: &[&Change<'_>]) -> Vec<Table> {
    let (noisy, steady) = changes.iter().copied().filter(|change| is_news(change)).partition(|change| change.is_noisy);
    [sorted(title, steady), sorted("Noisy", noisy)].into_iter().flatten().collect()
}

/// A statistic that comes, goes or jitters needs one row, not one for each of its numbers.
pub(super) fn is_news(change: &Change<'_>) -> bool {
    // A baseline leaves these out, so beside a whole run they are neither new nor gone.
    let is_unsaved = change.is_unsaved.into_iter().any(|it| it) && !change.is_between_baselines;
    if is_unsaved && (change.is_noisy || change.better().is_none()) {
        return false;
    }
    match change.status() {
        Status::Same => false,
        Status::Rose | Status::Fell | Status::Differs => change.is_main || !change.is_noisy,
        Status::New | Status::Gone | Status::GainedData | Status::LostData => change.is_main,
    }
}

fn summary(changes: &[&Change<'_>]) -> String {
    let statistics = |keep: &dyn Fn(&Change<'_>) -> bool| {
        let kept = changes.iter().filter(|change| keep(change));
        kept.map(|change| &change.statistic.key).collect::<BTreeSet<_>>().len()
    };
    let is_steady_news = |change: &Change<'_>| is_news(change) && !change.is_noisy;
    let marked = |mark: &str| statistics(&|change| is_steady_news(change) && verdict(change).0 == mark);
    let marks = ["worse", "better", "gone", "new"].map(|mark| (marked(mark), mark));
    let marks = marks.into_iter().chain([(statistics(&|change| is_news(change) && change.is_noisy), "noisy")]);
    let marks: Vec<String> =
        marks.filter(|(count, _)| *count > 0).map(|(count, mark)| format!("{count} {mark}")).collect();
    let all = counted(statistics(&|_| true), "statistic", "statistics");
    match (statistics(&is_news), marks.join(", ").as_str()) {
        (0, _) => format!("No change in {all}."),
        (changed, "") => format!("{changed} of {all} changed."),
        (changed, marks) => format!("{changed} of {all} changed: {marks}."),
    }
}

/// Groups go by their largest change. One that has no percentage, such as a statistic that is gone, is the largest.
fn sorted(title: &str, mut changes: Vec<&Change<'_>>) -> Option<Table> {
    changes.sort_by_cached_key(|change| {
        let relative = change.relative().map(|relative| relative.abs());
        Reverse((relative.is_none(), relative, change.difference().map(|difference| difference.abs())))
    });
    let mut ranks = BTreeMap::new();
    for (rank, change) in changes.iter().enumerate() {
        ranks.entry(change.statistic.group()).or_insert(rank);
    }
    changes.sort_by_key(|change| ranks[change.statistic.group()]);

    let full = full_bar(&changes);
    let columns = [left("Statistic")].into_iter().chain(["Base", "New", "Change", "Percent"].map(right));
    let rows = changes.iter().map(|change| line(change, full)).collect();
    table(title, columns.chain([left("Verdict"), left("Description")]), rows)
}

/// The percentage that fills a bar. It is the largest, unless that is an outlier which would flatten the others.
fn full_bar(changes: &[&Change<'_>]) -> f64 {
    let mut sizes: Vec<f64> = changes.iter().filter_map(|change| change.relative()?.abs().to_f64()).collect();
    sizes.sort_by(f64::total_cmp);
    sizes.last().map_or(1.0, |largest| largest.min(sizes[(sizes.len() - 1) * 9 / 10].max(1.0)))
}

fn line(change: &Change<'_>, full_bar: f64) -> Row {
    let (verdict, tone) = verdict(change);
    let reading = |reading: &SideValue| match reading {
        SideValue::Number(number) => amount(number, change.scale()),
        other => text(placeholder(other), Tone::Faint),
    };
    let difference = change.difference().map(|difference| Cell {
        order: difference.to_f64(),
        ..text(spell::difference(&difference, change.scale()), tone)
    });
    let relative = change.relative().map(|relative| Cell {
        order: relative.to_f64(),
        chart: relative.to_f64().map(|share| Chart::Bar((share / full_bar).clamp(-1.0, 1.0))),
        ..text(spell::percentage_change(&relative), tone)
    });
    let cells = vec![
        Cell { link: Some(anchor(["cases", &change.key()])), ..text(change.name(), Tone::Plain) },
        reading(&change.base),
        reading(&change.new),
        difference.unwrap_or_default(),
        relative.unwrap_or_default(),
        text(verdict, tone),
        text(description(change.statistic), Tone::Faint),
    ];
    row(change.statistic, cells)
}

/// What stands in for a reading that is not a number.
pub(super) fn placeholder(reading: &SideValue) -> &'static str {
    match reading {
        SideValue::Undeclared => "-",
        SideValue::Absent => "absent",
        SideValue::NoData => "n/a",
        SideValue::Opaque(_) | SideValue::Number(_) => "…",
    }
}

pub(super) fn verdict(change: &Change<'_>) -> (String, Tone) {
    let (word, tone) = match (change.status(), change.better().and_then(|better| change.is_improvement(better))) {
        (Status::Gone, _) => {
            let word = change.successor.map_or("gone".into(), |kind| format!("gone: now a {kind}"));
            return (word, if change.better().is_some() { Tone::Worse } else { Tone::Plain });
        }
        (_, Some(true)) => ("better", Tone::Better),
        (_, Some(false)) => ("worse", Tone::Worse),
        (Status::New, _) => ("new", Tone::Plain),
        (Status::LostData, _) => ("no data", Tone::Plain),
        (Status::Differs, _) => ("differs", Tone::Plain),
        _ if change.base == SideValue::Absent => ("new, or was 0", Tone::Plain),
        _ if change.new == SideValue::Absent => ("gone, or 0", Tone::Plain),
        _ => ("", Tone::Plain),
    };
    (word.into(), if change.is_noisy { Tone::Plain } else { tone })
}
