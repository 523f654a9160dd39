//! What a command shows, as plain data. The terminal, Markdown and HTML each render it, and escape all of its text.

#[derive(Default)]
pub struct Page {
    pub title: String,
    /// Sentences above the tables.
    pub summary: Vec<String>,
    pub tables: Vec<Table>,
}

pub struct Table {
    /// Empty if the page's title says it all.
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

pub struct Column {
    pub heading: &'static str,
    /// Aligned to the right.
    pub is_numeric: bool,
}

/// A column of text.
pub const fn left(heading: &'static str) -> Column {
    Column { heading, is_numeric: false }
}

/// A column of numbers.
pub const fn right(heading: &'static str) -> Column {
    Column { heading, is_numeric: true }
}

pub struct Row {
    /// The pass, in a table that is grouped by it. The rows of a group are adjacent.
    pub group: Option<String>,
    /// One for each column.
    pub cells: Vec<Cell>,
}

#[derive(Default)]
pub struct Cell {
    pub text: String,
    /// What it sorts by, if not by its text.
    pub order: Option<f64>,
    pub tone: Tone,
    pub chart: Option<Chart>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Better,
    Worse,
}

/// Drawn beside a cell's text.
pub enum Chart {
    /// A share of the column's largest, from -1 to 1.
    Bar(f64),
    /// Adjacent ranges in rising order, the empty ones too.
    Histogram(Vec<Bin>),
}

pub struct Bin {
    pub low: i64,
    pub high: i64,
    pub count: u64,
}
