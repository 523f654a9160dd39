//! The pages of `show`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use num_traits::ToPrimitive;
use stats_runtime::value::Value;

use super::filter::NumberFilter;
use super::spell::{self, counted};
use super::{amount, description, histogram, left, location, name, right, row, table, text, timers};
use crate::dataset::number::{Number, Scale, integer};
use crate::dataset::{Case, Coverage, Dataset, Statistic, running};
use crate::page::{Cell, Chart, Page, Row, Tone};

/// How fast each statistic is growing, by key, in a run that is being watched.
pub type Rates = BTreeMap<String, Number>;

/// `most_keys` bounds the rows of one keyed statistic.
pub fn page(dataset: &Dataset, filter: NumberFilter<'_>, most_keys: usize, rates: &Rates) -> Page {
    let (unhit, fired): (Vec<_>, Vec<_>) =
        dataset.totals.iter().filter(|each| filter.matches_any(each)).partition(|each| each.never_fired());
    let mut summary = format!("{} from {}.", counted(fired.len(), "statistic", "statistics"), processes(dataset));
    if !unhit.is_empty() {
        summary += &format!(" {} never fired: see --unhit.", counted(unhit.len(), "other", "others"));
    }
    let others = fired.iter().filter(|each| !matches!(each.value, Value::Timer(_)));
    let rows = others.flat_map(|each| [headline(each, rates)].into_iter().chain(keys(each, filter, most_keys)));
    let values =
        table("", [left("Statistic"), right("Value"), right("Per second"), left("Description")], rows.collect());
    let tables =
        values.into_iter().chain(histogram::quantiles(&fired)).chain(timers::by_self_time(dataset, &fired)).collect();
    Page {
        title: "Statistics".into(),
        summary: [summary].into_iter().chain(gaps(dataset)).collect(),
        tables,
        ..Page::default()
    }
}

pub fn unhit(dataset: &Dataset, filter: NumberFilter<'_>) -> Page {
    let mut rows = Vec::new();
    let mut whole = 0;
    for statistic in dataset.totals.iter().filter(|each| filter.keeps_any(each)) {
        let mut add = |name: &str| {
            let cells = [name.into(), location(statistic), description(statistic).into()];
            rows.push(row(statistic, cells.map(|cell| text(cell, Tone::Plain)).into()));
        };
        if statistic.never_fired() {
            whole += 1;
            add(name(statistic));
        } else {
            let keys = statistic.parts().filter(|part| filter.keeps(statistic, part));
            for part in keys {
                add(statistic.within_group(&part.key));
            }
        }
    }
    let listed =
        counted(dataset.totals.iter().filter(|each| filter.matches_any(each)).count(), "statistic", "statistics");
    let mut summary = format!("{whole} of {listed} never fired in {}.", processes(dataset));
    if rows.len() > whole {
        summary += &format!(" Nor did {} of the others.", counted(rows.len() - whole, "key", "keys"));
    }
    let tables = table("", ["Statistic", "Declared at", "Description"].map(left), rows).into_iter().collect();
    Page {
        title: "Unhit statistics".into(),
        summary: [summary].into_iter().chain(gaps(dataset)).collect(),
        tables,
        ..Page::default()
    }
}

fn processes(dataset: &Dataset) -> String {
    match dataset.families().count() {
        0 => sources(dataset.coverage),
        cases => format!("{}, with {}", sources(dataset.coverage), counted(cases, "case", "cases")),
    }
}

fn sources(Coverage { processes, scopes, .. }: Coverage) -> String {
    match (counted(processes, "process", "processes"), counted(scopes, "scope", "scopes")) {
        (only, _) if scopes == 0 => only,
        (_, only) if processes == 0 => only,
        (processes, scopes) => format!("{processes} and {scopes}"),
    }
}

/// A sentence for each way in which the dataset falls short of the work.
pub fn gaps(dataset: &Dataset) -> impl Iterator<Item = String> {
    let Coverage { lost, unfinished, has_dropped, has_dropped_cases, .. } = dataset.coverage;
    let lost = lost.filter(|lost| *lost > 0).map(|lost| counted(lost, "process was", "processes were"));
    let has_failed = |family: &&[Case]| family[0].failure.is_some();
    let name = |family: &[Case]| match running(family, 1) {
        Some(cases) => format!("{} (in {cases})", family[0].name()),
        None => family[0].name().into(),
    };
    let failed: Vec<_> = dataset.families().filter(has_failed).map(name).collect();
    let first = failed[..failed.len().min(5)].join(", ") + if failed.len() > 5 { ", …" } else { "" };
    [
        lost.map(|lost| format!("{lost} lost: killed, aborted or still running. What that work counted is missing.")),
        (unfinished > 0).then(|| {
            let cases = dataset.families().filter(|family| !has_failed(family)).flatten();
            let place = running(cases, 0).map(|cases| format!(" The work was in {cases}."));
            format!(
                "{} unfinished: still running, or killed. These are the counts so far.{}",
                counted(unfinished, "process is", "processes are"),
                place.unwrap_or_default()
            )
        }),
        (!failed.is_empty()).then(|| format!("{} failed: {first}.", counted(failed.len(), "input", "inputs"))),
        has_dropped.then(|| "Some counts are missing, as a process had no memory to keep them.".into()),
        has_dropped_cases.then(|| "Some cases are missing, as a process had more than it could keep.".into()),
    ]
    .into_iter()
    .flatten()
}

/// The value is the number that `better` judges. The others follow the description.
fn headline(statistic: &Statistic, rates: &Rates) -> Row {
    let scale = statistic.scale(None);
    let spelled = |value: i128, suffix| spell::rounded(&integer(value), statistic.scale(Some(suffix)));
    let (value, detail): (Option<Number>, String) = match &statistic.value {
        Value::Gauge(level) => match level.peak {
            // The levels of several processes add up, and their peaks do not.
            Some(peak) if level.current > peak.into() => (Some(integer(peak)), "peak".into()),
            Some(peak) => (Some(integer(peak)), format!("peak; ends at {}", spelled(level.current, "peak"))),
            None => (Some(integer(level.current)), String::new()),
        },
        Value::Ratio(ratio) => (
            (ratio.whole != 0).then(|| integer(ratio.part) / integer(ratio.whole)),
            format!("{} of {}", spelled(ratio.part.into(), "part"), spelled(ratio.whole.into(), "whole")),
        ),
        Value::Histogram(values) => {
            (Some(integer(values.sum())), format!("sum of {}", counted(values.count(), "value", "values")))
        }
        Value::Keyed(counts) => (Some(integer(counts.total())), "total".into()),
        Value::Unknown(_) => (None, format!("this version cannot show the kind `{}`", statistic.kind())),
        _ => (statistic.parts().find_map(|part| part.number), String::new()),
    };
    let about = match (description(statistic), detail.as_str()) {
        (only, "") | ("", only) => only.to_owned(),
        (description, detail) => format!("{description} ({detail})"),
    };
    let value = value.map_or(text("n/a", Tone::Faint), |value| amount(&value, scale));
    let rate = rates.get(&statistic.key).map(|rate| amount(rate, scale)).unwrap_or_default();
    row(statistic, vec![text(name(statistic), Tone::Plain), value, rate, text(about, Tone::Plain)])
}

/// The largest first, each with its share.
fn keys(statistic: &Statistic, filter: NumberFilter<'_>, most: usize) -> Vec<Row> {
    let Value::Keyed(counts) = &statistic.value else { return Vec::new() };
    let total = counts.total();
    let keys = statistic.parts().filter(|part| part.has_data && filter.matches(statistic, &part.key));
    let mut keys: Vec<(&str, i128)> = keys.filter_map(|part| part.suffix.zip(part.number?.to_i128())).collect();
    keys.sort_by_key(|(_, count)| Reverse(*count));
    let rest = if keys.len() > most.saturating_add(1) { keys.split_off(most) } else { Vec::new() };

    let line = |key: &str, count: i128, about: Cell| {
        let label = text(format!("{}.{key}", name(statistic)), Tone::Plain);
        row(statistic, vec![label, amount(&integer(count), statistic.scale(None)), Cell::default(), about])
    };
    let shares = keys.into_iter().map(|(key, count)| {
        let share = integer(count) / integer(total);
        let chart = share.to_f64().map(Chart::Bar);
        let share = spell::rounded(&share, Scale::Quotient);
        line(key, count, Cell { chart, ..text(format!("{share:>6}"), Tone::Faint) })
    });
    let more = format!("{}: --filter shows them", counted(rest.len(), "more key", "more keys"));
    let rest =
        (!rest.is_empty()).then(|| line("…", rest.iter().map(|(_, count)| count).sum(), text(more, Tone::Faint)));
    shares.chain(rest).collect()
}
