//! A row for each input, with its name first, and a column for each number.

use std::collections::BTreeSet;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::dataset::{Case, CaseValue, Coverage, Dataset, Input, Merger, composed};
use crate::input::fault::{Fault, excerpt};
use crate::input::flat::billionths;

/// Spreadsheets choose by their language.
const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];

/// A first column with one of these has names, even if they are numbers.
const NAME_HEADINGS: [&str; 7] = ["", "input", "name", "file", "case", "test", "id"];

/// For text that has no name to go by: whether it starts with headings, and then a row that ends in a number.
pub fn is_start_of_one(text: &str) -> bool {
    let start: Vec<_> = rows(text, delimiter(text)).take(2).collect();
    let has_number = |row: &StringRecord| row.iter().skip(1).any(|cell| billionths(cell).is_some());
    !text.contains(['{', '}'])
        && !text.contains("Statistics Collected")
        && matches!(&start[..], [Ok(headings), Ok(row)] if headings.len() == row.len() && has_number(row))
}

pub fn read(text: &str) -> Result<Dataset, Fault> {
    let delimiter = delimiter(text);
    let mut rows = rows(text, delimiter).peekable();
    let headings = rows.next().ok_or_else(|| Fault::at(1, "the file is empty: expected a row of headings"))??;
    let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
    let number = |cell: &str| match cell.split_once('.') {
        Some((whole, rest)) if delimiter == b';' && rest.len() == 3 && whole.trim_start_matches('-') != "0" => {
            Err("ambiguous among semicolons, where a dot may separate thousands")
        }
        _ => super::number(&if delimiter == b';' { cell.replace(',', ".") } else { cell.into() }),
    };
    // A spreadsheet's row of sums would count everything twice.
    if let [above @ .., last] = &rows[..]
        && ["total", "totals", "sum"].iter().any(|word| last[0].eq_ignore_ascii_case(word))
        && !above.is_empty()
    {
        let cell = |row: &StringRecord, index| row.get(index).and_then(|cell| number(cell).ok());
        let sum = |index| above.iter().filter_map(|row| cell(row, index)).fold(0, i128::saturating_add);
        if (1..last.len()).all(|index| cell(last, index).is_none_or(|total| total == sum(index))) {
            rows.pop();
        }
    }
    // The numbers of one run need no name.
    let is_named = NAME_HEADINGS.iter().any(|word| headings[0].eq_ignore_ascii_case(word));
    let first = usize::from(is_named || !matches!(&rows[..], [only] if number(&only[0]).is_ok()));
    let mut seen = BTreeSet::new();
    for heading in headings.iter().skip(first).filter(|heading| !heading.is_empty()) {
        if !seen.insert(heading) {
            return Err(refuse(&headings, format!("the column {} is there twice", excerpt(heading))));
        }
    }
    if rows.is_empty() || headings.iter().skip(first).all(|heading| heading.is_empty() || number(heading).is_ok()) {
        return Err(refuse(&headings, "expected a row of headings, and then a row for each input".into()));
    }

    let (mut merger, mut names) = (Merger::default(), BTreeSet::new());
    for row in &rows {
        let (name, mut values) = (composed(&row[0]), Vec::new());
        if headings.iter().skip(row.len()).any(|heading| !heading.is_empty()) {
            return Err(refuse(
                row,
                format!("the row {} has {} cells, and the headings {}", excerpt(&name), row.len(), headings.len()),
            ));
        }
        for (index, cell) in row.iter().enumerate().skip(first).filter(|(_, cell)| !cell.is_empty()) {
            let place = |column: String| format!("in the row {} and {column}, {}", excerpt(&name), excerpt(cell));
            let heading = headings.get(index).filter(|heading| !heading.is_empty());
            let heading = heading
                .ok_or_else(|| refuse(row, format!("{} has no heading", place(format!("column {}", index + 1)))))?;
            let misfit = |why| refuse(row, format!("{} is {why}", place(format!("the column {}", excerpt(heading)))));
            let (declaration, value) = super::entry(heading, None, number(cell).map_err(misfit)?);
            values.push((merger.add(&declaration, value.clone()), CaseValue::new(value)));
        }
        if first > 0 {
            if name.is_empty() || !names.insert(name.clone()) {
                return Err(refuse(
                    row,
                    format!("the row {} needs a name of its own in the first column", excerpt(&name)),
                ));
            }
            let input = Some(Input { processes: 1, ..Input::default() });
            merger.add_case(Case { path: vec![name], values, input, ..Case::default() });
        }
    }
    merger.coverage = Coverage { processes: rows.len() as u64, ..Coverage::default() };
    Ok(merger.finish().0)
}

/// The one that gives the first two rows the same number of cells, and the most.
fn delimiter(text: &str) -> u8 {
    let fit = |delimiter: &u8| {
        let widths: Vec<_> = rows(text, *delimiter).take(2).flatten().map(|row| row.len()).collect();
        (matches!(widths[..], [headings, row] if headings == row), widths.first().copied())
    };
    DELIMITERS.into_iter().rev().max_by_key(fit).unwrap_or(b',')
}

/// Without empty ones, or what stands above the headings in a cell of its own, such as a title or Excel's `sep=;`.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<StringRecord, Fault>> {
    let mut reader = ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(Trim::All);
    let filled = |row: &csv::Result<StringRecord>| {
        row.as_ref().map_or(usize::MAX, |it| it.iter().skip(1).filter(|it| !it.is_empty()).count())
    };
    let is_empty = |row: &csv::Result<StringRecord>| row.as_ref().is_ok_and(|row| row.iter().all(str::is_empty));
    let rows = reader.from_reader(text.as_bytes()).into_records().skip_while(move |row| filled(row) == 0);
    rows.filter(move |row| !is_empty(row)).map(|row| row.map_err(|error| std::io::Error::from(error).into()))
}

fn refuse(row: &StringRecord, cause: String) -> Fault {
    let advice =
        "a CSV has each input's name in its first column, and in the others plain numbers such as 1234.5, or nothing";
    Fault::at(row.position().map_or(1, csv::Position::line), cause).advise(advice)
}
