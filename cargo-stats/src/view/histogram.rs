//! The table of histograms.

use stats_runtime::value::{Distribution, Value};

use super::{amount, left, name, right, row, table, text};
use crate::dataset::Statistic;
use crate::dataset::number::{Scale, integer};
use crate::page::{Bin, Cell, Chart, Row, Table, Tone};

/// Up to this span, each value has a bin. Past it, each doubling has one.
const LINEAR_SPAN: u64 = 16;

pub fn quantiles(statistics: &[&Statistic]) -> Option<Table> {
    let rows = statistics.iter().filter_map(|statistic| match &statistic.value {
        Value::Histogram(values) => Some(summary(statistic, values)),
        _ => None,
    });
    let numbers = ["Count", "Min", "Median", "p90", "p99", "Max"].map(right);
    table("Histograms", [left("Statistic")].into_iter().chain(numbers).chain([left("Shape")]), rows.collect())
}

fn summary(statistic: &Statistic, values: &Distribution) -> Row {
    let scale = statistic.scale(Some("max"));
    let points = [values.min(), values.quantile(0.5), values.quantile(0.9), values.quantile(0.99), values.max()];
    let mut cells = vec![text(name(statistic), Tone::Plain), amount(&integer(values.count()), Scale::Count)];
    cells.extend(points.map(|point| point.map_or(text("n/a", Tone::Faint), |point| amount(&integer(point), scale))));
    cells.push(Cell { chart: Some(Chart::Histogram(bins(values))), ..Cell::default() });
    row(statistic, cells)
}

fn bins(values: &Distribution) -> Vec<Bin> {
    let lows = || values.buckets().iter().map(|bucket| bucket.low);
    let (Some(first), Some(last)) = (lows().min(), lows().max()) else { return Vec::new() };
    let is_linear = first.abs_diff(last) < LINEAR_SPAN && values.buckets().iter().all(|each| each.low == each.high);
    let range = |value: i64| if is_linear { (value, value) } else { doubling(value) };
    let ranges = std::iter::successors(Some(range(first)), |(_, high)| (*high < last).then(|| range(high + 1)));
    let bin = |(low, high)| {
        let inside = values.buckets().iter().filter(|bucket| (low..=high).contains(&bucket.low));
        Bin { low, high, count: inside.fold(0, |count: u64, bucket| count.saturating_add(bucket.count)) }
    };
    ranges.map(bin).collect()
}

/// The values with this one's sign and number of bits.
fn doubling(value: i64) -> (i64, i64) {
    let Some(bits) = value.unsigned_abs().checked_ilog2() else { return (0, 0) };
    let near = 1_i128 << bits;
    let far = (2_i128 << bits) - 1;
    let (low, high) = if value < 0 { (-far, -near) } else { (near, far) };
    (low.try_into().unwrap_or(i64::MIN), high as i64)
}
