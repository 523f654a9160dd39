//! Remarks as pages and as CSV.

pub mod changes;
pub mod in_cases;
pub mod source;
pub mod summary;

use indicatif::HumanCount;

use crate::page::{Cell, Tone};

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
