//! Statistics, comparisons and verdicts as pages and rows.

pub mod cases;
pub mod changes;
pub mod cover;
pub mod culprits;
mod details;
mod failures;
pub mod filter;
mod functions;
pub mod growth;
mod histogram;
pub mod history;
pub mod pieces;
pub mod remarks;
pub mod repeats;
pub mod rows;
pub mod spell;
pub mod statistics;
pub mod summary;
mod timers;
pub mod worth;

use num_traits::ToPrimitive;

use crate::dataset::number::{Number, Scale};
use crate::dataset::{Declaration, Statistic};
use crate::page::{Cell, Column, Row, Table, Tone, left, right};

fn text(text: impl Into<String>, tone: Tone) -> Cell {
    Cell { text: text.into(), tone, ..Cell::default() }
}

fn amount(number: &Number, scale: Scale) -> Cell {
    Cell { text: spell::rounded(number, scale), order: number.to_f64(), ..Cell::default() }
}

fn row(statistic: &Statistic, cells: Vec<Cell>) -> Row {
    Row { group: Some(statistic.group().to_owned()).filter(|group| !group.is_empty()), cells }
}

/// Drops empty columns, as LLVM's formats have no descriptions or locations. With no rows there is no table.
fn table(title: &str, columns: impl IntoIterator<Item = Column>, mut rows: Vec<Row>) -> Option<Table> {
    let mut columns: Vec<Column> = columns.into_iter().collect();
    for index in (0..columns.len()).rev() {
        if rows.iter().all(|row| row.cells[index].text.is_empty() && row.cells[index].chart.is_none()) {
            columns.remove(index);
            for row in rows.iter_mut() {
                drop(row.cells.remove(index));
            }
        }
    }
    (!rows.is_empty()).then(|| Table { title: title.to_owned(), columns, rows, ..Table::default() })
}

fn name(statistic: &Statistic) -> &str {
    statistic.within_group(&statistic.key)
}

/// Empty if it only repeats the name.
fn description(statistic: &Statistic) -> &str {
    Some(&*statistic.declaration.description).filter(|description| *description != statistic.name()).unwrap_or_default()
}

fn location(statistic: &Statistic) -> String {
    let Declaration { file, line, .. } = &statistic.declaration;
    if file.is_empty() { String::new() } else { format!("{file}:{line}") }
}
