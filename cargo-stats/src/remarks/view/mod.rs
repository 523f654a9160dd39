//! Remarks as pages and as CSV.

pub mod changes;
pub mod summary;

use indicatif::HumanCount;

use crate::page::{Cell, Column, Tone};

fn text_column(heading: &'static str) -> Column {
    Column { heading, is_numeric: false }
}

fn number_column(heading: &'static str) -> Column {
    Column { heading, is_numeric: true }
}

fn text(text: impl Into<String>) -> Cell {
    Cell { text: text.into(), ..Cell::default() }
}

fn faint(content: impl Into<String>) -> Cell {
    Cell { tone: Tone::Faint, ..text(content) }
}

fn number(value: u64) -> Cell {
    let tone = if value == 0 { Tone::Faint } else { Tone::Plain };
    Cell { order: Some(value as f64), tone, ..text(HumanCount(value).to_string()) }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}
