//! Statistics, comparisons and verdicts as pages and rows.

pub mod changes;
pub mod filter;
mod histogram;
pub mod rows;
pub mod spell;
pub mod statistics;
pub mod verdict;

use num_traits::ToPrimitive;
use stats_runtime::Statistic;

use crate::compare::number::{Number, Scale};
use crate::page::{Cell, Column, Row, Table, Tone, left, right};

fn text(text: impl Into<String>, tone: Tone) -> Cell {
    Cell { text: text.into(), tone, ..Cell::default() }
}

fn amount(number: &Number, scale: Scale) -> Cell {
    Cell { text: spell::rounded(number, scale), order: number.to_f64(), ..Cell::default() }
}

fn row(statistic: Statistic<'_>, cells: Vec<Cell>) -> Row {
    Row { group: Some(statistic.group().to_owned()), cells }
}

/// Drops empty columns, as LLVM's formats have no descriptions or locations. With no rows there is no table.
fn table(title: &str, columns: impl IntoIterator<Item = Column>, mut rows: Vec<Row>) -> Option<Table> {
    let mut columns: Vec<Column> = columns.into_iter().collect();
    for index in (0..columns.len()).rev() {
        if rows.iter().all(|row| row.cells[index].text.is_empty() && row.cells[index].chart.is_none()) {
            columns.remove(index);
            rows.iter_mut().for_each(|row| drop(row.cells.remove(index)));
        }
    }
    (!rows.is_empty()).then(|| Table { title: title.to_owned(), columns, rows })
}

/// Its key within the group.
fn name(statistic: Statistic<'_>) -> String {
    statistic.key().split_off(statistic.group().len() + 1)
}

/// Empty if it only repeats the name.
fn description(statistic: Statistic<'_>) -> &str {
    Some(statistic.description()).filter(|description| *description != statistic.name()).unwrap_or_default()
}

fn location(statistic: Statistic<'_>) -> String {
    if statistic.file().is_empty() { String::new() } else { format!("{}:{}", statistic.file(), statistic.line()) }
}
