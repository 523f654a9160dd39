//! What a command shows, as plain data. The terminal, Markdown and HTML each render it, and escape all of its text.

#[derive(Default)]
pub struct Page {
    pub title: String,
    /// Of its verdict, if it has one. `Faint` is undecided.
    pub tone: Tone,
    /// Sentences above the tables.
    pub summary: Vec<String>,
    /// Sentences below the tables. HTML, whose tables may be very long, has none.
    pub closing: Vec<String>,
    /// Lines to be copied as they are, after the last sentence.
    pub verbatim: Vec<String>,
    pub tables: Vec<Table>,
}

#[derive(Default)]
pub struct Table {
    /// Empty if the page's title says it all.
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
    /// The rows past a cap. Only HTML holds them, as data for its filter and its sort. They have no groups or charts.
    /// Each comes with its index in the whole table, since a cap on each kind of row leaves gaps in the middle.
    pub more: Vec<(usize, Row)>,
    /// How many rows are in neither `rows` nor `more`, so that the filter can say what it did not search.
    pub left_out: usize,
    /// What the rows are grouped by, if not by pass.
    pub group_heading: Option<&'static str>,
    /// The heading of a column that is about other things than its row is, so that the filter must not search it.
    pub unsearched: Option<&'static str>,
    /// What a cell's `link` calls it, if anything.
    pub anchor: Option<u64>,
    /// It is background, which Markdown and HTML hide until it is asked for.
    pub is_folded: bool,
    /// Only HTML draws it.
    pub plot: Option<Plot>,
}

impl Table {
    /// Moves the rows after the first `most` to `more`.
    pub fn capped(mut self, most: usize) -> Self {
        self.more = (most..).zip(self.rows.split_off(most.min(self.rows.len()))).collect();
        self
    }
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
    /// Usually the pass. The rows of a group are adjacent.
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
    /// The anchor of a table that has more on it.
    pub link: Option<u64>,
    /// It is empty because the cell above says the same. HTML fills it in, since a filter or a sort may part the two.
    pub is_ditto: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Better,
    Worse,
    /// Source code, whose spaces matter.
    Code,
}

/// Drawn beside a cell's text.
pub enum Chart {
    /// How much of the bar is filled, from -1 to 1.
    Bar(f64),
    /// Adjacent ranges in rising order, the empty ones too.
    Histogram(Vec<Bin>),
}

pub struct Bin {
    pub low: i64,
    pub high: i64,
    pub count: u64,
}

/// Points on two axes, above a table.
pub struct Plot {
    pub axes: [String; 2],
    pub kind: PlotKind,
    pub points: Vec<Point>,
    /// The corners of a line that was fitted to the points, if there is one.
    pub curve: Vec<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub enum PlotKind {
    /// Both axes have one scale, so a point on the diagonal has not moved.
    Comparison,
    /// The points are commits, joined in order. The first word of a name labels the axis.
    Line,
    /// Both axes are logarithmic, so a power is a straight line.
    Growth,
}

pub struct Point {
    pub name: String,
    pub at: [f64; 2],
    pub tone: Tone,
    pub link: Option<u64>,
}

/// Rows of data, for CSV. They are made as they are written, since there may be millions.
pub struct Sheet<'a> {
    pub headings: Vec<&'static str>,
    pub rows: Box<dyn Iterator<Item = Vec<CsvField>> + 'a>,
}

impl<'a> Sheet<'a> {
    pub fn new(headings: &[&[&'static str]], rows: impl IntoIterator<Item = Vec<CsvField>> + 'a) -> Self {
        Self { headings: headings.concat(), rows: Box::new(rows.into_iter()) }
    }
}

#[derive(Clone)]
pub enum CsvField {
    Text(String),
    /// Written as it is. Empty if there is no data.
    Number(String),
}

impl CsvField {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn number(number: Option<impl ToString>) -> Self {
        Self::Number(number.map(|number| number.to_string()).unwrap_or_default())
    }
}

/// The same for the same words.
pub fn anchor(words: [&str; 2]) -> u64 {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    BuildHasherDefault::<DefaultHasher>::new().hash_one(words)
}

/// Such as "1 process" or "1,200 processes".
pub fn counted(count: impl TryInto<u64>, one: &str, many: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {}", grouped(&count.to_string()), if count == 1 { one } else { many })
}

/// With commas between thousands.
pub fn grouped(digits: &str) -> String {
    let start = usize::from(digits.starts_with('-'));
    let end = digits.find('.').unwrap_or(digits.len());
    let mut text = digits.to_owned();
    for at in (start + 1..end).rev().skip(2).step_by(3) {
        text.insert(at, ',');
    }
    text
}
