//! Where the time went.

use std::cmp::Reverse;

use stats_runtime::value::Value;

use super::{amount, description, left, right, spell, table, text};
use crate::dataset::number::{Scale, integer};
use crate::dataset::{Dataset, Statistic};
use crate::page::{Cell, Chart, Row, Table, Tone};

/// The timers among `shown`. Self times do not overlap, so the shares of all the dataset's add up to the whole.
pub fn by_self_time(dataset: &Dataset, shown: &[&Statistic]) -> Option<Table> {
    let timing = |statistic: &Statistic| if let Value::Timer(timing) = statistic.value { Some(timing) } else { None };
    let whole = dataset.totals.iter().filter_map(timing).map(|it| i128::from(it.self_ns)).sum::<i128>().max(1);
    let mut timers: Vec<_> = shown.iter().filter_map(|statistic| Some((timing(statistic)?, statistic))).collect();
    timers.sort_by_key(|(timing, _)| Reverse(timing.self_ns));
    let rows = timers.into_iter().map(|(timing, statistic)| {
        let share = spell::rounded(&(integer(timing.self_ns) / integer(whole)), Scale::Quotient);
        let size = timing.self_ns as f64 / whole as f64;
        let cells = vec![
            text(&statistic.key, Tone::Plain),
            amount(&integer(timing.self_ns), Scale::Nanoseconds),
            Cell { chart: Some(Chart::Bar(size)), order: Some(size), ..text(share, Tone::Plain) },
            amount(&integer(timing.calls), Scale::Count),
            amount(&integer(timing.total_ns), Scale::Nanoseconds),
            text(description(statistic), Tone::Plain),
        ];
        Row { group: None, cells }
    });
    let numbers = ["Self", "Share", "Calls", "Total"].map(right);
    table("Time", [left("Timer")].into_iter().chain(numbers).chain([left("Description")]), rows.collect())
}
