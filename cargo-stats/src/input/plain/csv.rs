//! A table: a row for each input, with its name first, and a column for each number.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use csv::{ReaderBuilder, StringRecord, Trim};
use stats_runtime::value::Value;

use super::number::{self, Numbers};
use crate::dataset::{Case, CaseValue, Dataset, Input, Merger, blank, composed};
use crate::input::fault::{ReadError, excerpt};
use crate::input::flat::billionths;
use crate::input::merges::Merges;

/// Spreadsheets choose by their language.
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// A first column with one of these has names, even if they are numbers.
const NAME_HEADINGS: [&str; 7] = ["", "input", "name", "file", "case", "test", "id"];

/// A row with one of these names may sum up the others, wherever it stands.
const TOTALS: [&str; 4] = ["total", "totals", "subtotal", "grand total"];
/// These may also name a summary row. They are common names of inputs too, so they count only in the last rows.
const SUMMARIES: [&str; 6] = ["sum", "all", "mean", "median", "average", "geomean"];

pub enum CsvContents {
    Inputs(Box<Dataset>),
    /// A single row that has no name.
    Numbers(Numbers),
}

/// Whether text starts like a table with some numbers. It is for a file whose name does not say.
pub fn is_start_of_one(text: &str) -> bool {
    if text.contains(['{', '}']) || text.contains("Statistics Collected") {
        return false;
    }
    let start: Vec<_> = rows(text, delimiter(text)).take(3).map_while(Result::ok).collect();
    let has_number = |row: &StringRecord| row.iter().skip(1).any(is_number);
    match &start[..] {
        [heading, row] if heading.len() == 1 => row.len() == 1 && is_number(&row[0]),
        [headings, row, ..] => headings.len() == row.len() && has_number(row),
        [only] => only.len() > 2 && has_number(only),
        [] => false,
    }
}

pub fn headings(text: &str) -> BTreeSet<String> {
    let first = rows(text, delimiter(text)).next().and_then(Result::ok);
    first.iter().flatten().map(String::from).collect()
}

pub fn read(text: &str, merges: &Merges) -> Result<CsvContents, ReadError> {
    let delimiter = delimiter(text);
    let mut rows = rows(text, delimiter);
    let headings = rows.next().ok_or_else(|| ReadError::at(1, "the file is empty: expected a row of headings"))??;
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    let name_columns = name_columns(&headings, &rows);
    let mut cells = rows.iter().flat_map(|row| row.iter().skip(name_columns));
    let has_decimal_commas = delimiter == b';' && cells.any(|cell| cell.contains(',') && !may_group_thousands(cell));
    let table = CsvTable { name_columns, has_decimal_commas, headings, rows, delimiter, merges };
    table.check_headings()?;
    match &table.rows[..] {
        [only] if table.name_columns == 0 => table.numbers(only).map(CsvContents::Numbers),
        _ => table.inputs().map(|inputs| CsvContents::Inputs(inputs.into())),
    }
}

struct CsvTable<'a> {
    headings: StringRecord,
    rows: Vec<StringRecord>,
    /// How many of the first columns name the input.
    name_columns: usize,
    /// Some cell, such as `1,5`, shows that a comma is a decimal point here.
    has_decimal_commas: bool,
    delimiter: u8,
    merges: &'a Merges,
}

/// How many columns name the input: the first, and those after it that hold only words. The last column never does.
fn name_columns(headings: &StringRecord, rows: &[StringRecord]) -> usize {
    let is_named = NAME_HEADINGS.iter().any(|word| headings[0].eq_ignore_ascii_case(word));
    // The numbers of one run need no name.
    if headings.len() == 1 || !is_named && matches!(rows, [only] if is_meant_as_number(&only[0])) {
        return 0;
    }
    let has_words = |column: &usize| {
        let mut cells = rows.iter().filter_map(|row| row.get(*column)).filter(|cell| !cell.is_empty()).peekable();
        cells.peek().is_some() && cells.all(is_word)
    };
    let last = (0..headings.len()).rfind(|column| !headings[*column].is_empty()).unwrap_or(0);
    1 + (1..last).take_while(has_words).count()
}

/// `Total`, `(TOTAL)`, `Total:` and `Total (2 files)` are all `total`.
fn bare_word(cell: &str) -> String {
    cell.split(" (").next().unwrap_or(cell).trim_matches(|it: char| it.is_ascii_punctuation()).to_lowercase()
}

fn is_number(cell: &str) -> bool {
    billionths(&cell.replace(',', ".")).is_some()
}

/// True for `1,200`, and false for `1,2`, `0,200` and `1000,200`.
fn may_group_thousands(cell: &str) -> bool {
    let parts = cell.trim_start_matches(['-', '+']).split_once(',');
    parts.is_some_and(|(whole, rest)| (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3)
}

/// A number, or what a program writes in the place of one. No input is likely to have such a name.
fn is_meant_as_number(cell: &str) -> bool {
    is_number(cell) || stands_for_no_number(cell) || cell.starts_with('#') || !cell.contains(char::is_alphabetic)
}

fn stands_for_no_number(cell: &str) -> bool {
    const WORDS: [&str; 8] = ["nan", "inf", "infinity", "n/a", "na", "null", "none", "error"];
    WORDS.iter().any(|word| cell.trim_start_matches('-').eq_ignore_ascii_case(word))
}

/// Whether a cell is clearly a word. `12 kB`, `$5` and `NaN` are not: they may be malformed numbers, which would be
/// hidden if they were taken for names.
fn is_word(cell: &str) -> bool {
    // `-O2` and `(total)` are words too.
    cell.trim_start_matches(['-', '(']).starts_with(char::is_alphabetic) && !stands_for_no_number(cell)
}

impl CsvTable<'_> {
    fn check_headings(&self) -> Result<(), ReadError> {
        let Self { headings, rows, .. } = self;
        let named: Vec<_> = headings.iter().skip(self.name_columns).filter(|heading| !heading.is_empty()).collect();
        let are_numbers = is_number(&headings[0]) || 2 * named.iter().filter(|it| is_number(it)).count() > named.len();
        if let Some(number) = headings.iter().find(|heading| is_number(heading)).filter(|_| are_numbers) {
            let cause = format!("expected a row of headings, but {} is a number; add that row", excerpt(number));
            return Err(refuse(headings, cause));
        }
        if rows.is_empty() && !named.is_empty() {
            let cause =
                "the table has no rows, so it may be cut short; if there is nothing to list, write a row of zeros";
            return Err(refuse(headings, cause.into()));
        }
        if named.is_empty() {
            return Err(refuse(headings, "expected a row of headings, and then a row for each input".into()));
        }
        let mut seen = BTreeSet::new();
        match named.iter().find(|heading| !seen.insert(**heading)) {
            Some(twice) => Err(refuse(headings, format!("the column {} is there twice", excerpt(twice)))),
            None => Ok(()),
        }
    }

    fn inputs(&self) -> Result<Dataset, ReadError> {
        let mut merger = Merger::default();
        let mut names = BTreeSet::new();
        let mut cases = Vec::new();
        let mut columns = Vec::new();
        let is_one_of = |words: &[&str], row: &StringRecord| {
            row.iter().take(self.name_columns).any(|cell| words.contains(&&*bare_word(cell)))
        };
        let is_ordinary = |row| !is_one_of(&TOTALS, row) && !is_one_of(&SUMMARIES, row);
        let first_summary = self.rows.iter().rposition(is_ordinary).unwrap_or(0) + 1;
        for (index, row) in self.rows.iter().enumerate() {
            let name = self.name(row);
            let is_summary = self.rows.len() > 1 && (index >= first_summary || is_one_of(&TOTALS, row));
            let mut values = Vec::new();
            for (declaration, value) in self.numbers(row)? {
                let Some(value) = value else { continue };
                let column = merger.add(&declaration, if is_summary { blank(&value) } else { value.clone() });
                columns.extend((column == columns.len()).then_some(Some(column)));
                values.push((column, CaseValue::new(value)));
            }
            if name.is_empty() || !names.insert(name.clone()) {
                let cause = format!("the row {} needs a name of its own in the first column", excerpt(&row[0]));
                return Err(refuse(row, cause));
            }
            let input = Some(Input { processes: 1, plain: 1, is_summary, ..Input::default() });
            cases.push(Case { path: vec![name], values, input, ..Case::default() });
        }
        merger.coverage.processes = cases.len() as u64;
        merger.add_cases(cases, &columns, true);
        Ok(merger.finish().0)
    }

    fn name(&self, row: &StringRecord) -> String {
        composed(row.iter().take(self.name_columns).collect::<Vec<_>>().join("/").trim_end_matches('/'))
    }

    fn numbers(&self, row: &StringRecord) -> Result<Numbers, ReadError> {
        let name = || excerpt(&row[0]);
        if self.headings.iter().skip(row.len()).any(|heading| !heading.is_empty()) {
            let cause = format!("the row {} has {} cells, and the headings {}", name(), row.len(), self.headings.len());
            return Err(refuse(row, cause));
        }
        let mut numbers = Numbers::new();
        for (index, cell) in row.iter().enumerate().skip(self.name_columns) {
            let misfit = |column: String, why: &str| {
                refuse(row, format!("in the row {} and {column}, {} {why}", name(), excerpt(cell)))
            };
            match self.headings.get(index).unwrap_or_default() {
                "" if cell.is_empty() => {}
                "" => return Err(misfit(format!("column {}", index + 1), "has no heading")),
                heading => {
                    let value = (!cell.is_empty()).then(|| self.value(heading, cell)).transpose();
                    let value =
                        value.map_err(|why| misfit(format!("the column {}", excerpt(heading)), &format!("is {why}")));
                    numbers.push((number::declaration(heading, None), value?));
                }
            }
        }
        Ok(numbers)
    }

    fn value(&self, heading: &str, cell: &str) -> Result<Value, &'static str> {
        match cell.split_once('.') {
            _ if self.delimiter != b';' => number::value(heading, cell, self.merges),
            Some((whole, rest)) if rest.len() == 3 && whole.trim_start_matches('-') != "0" => {
                Err("ambiguous, since in a file with semicolons a dot may separate thousands")
            }
            _ if !self.has_decimal_commas && may_group_thousands(cell) => Err(
                "ambiguous, since its comma may separate thousands. Leave the comma out, or add a fourth decimal place",
            ),
            _ => number::value(heading, &cell.replace(',', "."), self.merges),
        }
    }
}

/// Guesses the delimiter. The best gives the first two rows the same number of cells, and the most cells. If two do equally
/// well, as with decimal commas, the best is the one that takes fewer lines for a title.
fn delimiter(text: &str) -> u8 {
    let fit = |delimiter: &u8| {
        let rows: Vec<_> = wide_rows(text, *delimiter).take(2).flatten().collect();
        let are_alike = matches!(&rows[..], [headings, row] if headings.len() == row.len());
        let start = |row: &StringRecord| Reverse(row.position().map(csv::Position::byte));
        (are_alike, rows.first().map(|headings| (headings.len(), start(headings))))
    };
    DELIMITERS.into_iter().rev().max_by_key(fit).unwrap_or(b',')
}

/// The rows, starting with the headings.
fn rows(text: &str, delimiter: u8) -> Box<dyn Iterator<Item = Result<StringRecord, ReadError>> + '_> {
    let mut wide = wide_rows(text, delimiter).peekable();
    if wide.peek().is_some() {
        return Box::new(wide);
    }
    // In a table of one column, nothing tells a title from the heading.
    let first_cell = |mut row: StringRecord| {
        row.truncate(1);
        row
    };
    Box::new(all_rows(text, delimiter).map(move |row| row.map(first_cell)))
}

/// The rows, without any leading ones that have only one cell, such as a title or Excel's `sep=;`.
fn wide_rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<StringRecord, ReadError>> {
    all_rows(text, delimiter).skip_while(|row| row.as_ref().is_ok_and(|row| row.iter().skip(1).all(str::is_empty)))
}

/// All rows that are not empty.
fn all_rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<StringRecord, ReadError>> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let rows = reader.from_reader(text.as_bytes()).into_records();
    let rows = rows.filter(|row| !row.as_ref().is_ok_and(|row| row.iter().all(str::is_empty)));
    rows.map(|row| row.map_err(|error| std::io::Error::from(error).into()))
}

fn refuse(row: &StringRecord, cause: String) -> ReadError {
    let advice =
        "a CSV has each input's name in its first columns, and in the others plain numbers such as 1234.5, or nothing";
    ReadError::at(row.position().map_or(1, csv::Position::line), cause).advise(advice)
}
