//! LLVM's text: a banner, a blank line, rows of `value group - description`, and a blank line.
//!
//! Only that last blank line marks the end, and people often drop it. So a report without it is refused only if
//! something else shows that it was cut short. Otherwise it is read, and the gate will not judge what it may have lost.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::fault::{ReadError, excerpt};
use super::flat::billionths;
use super::total::Total;
use crate::dataset::Unread;

pub const RULE: &str = "===-------------------------------------------------------------------------===";
pub const TITLE: &str = "... Statistics Collected ...";

/// A report, from its title to the first line that is no part of it.
#[derive(Default)]
pub struct TextReport {
    /// The indentation of the banner's lower rule, once that has been read.
    indent: Option<usize>,
    /// That of the last row.
    pub layout: Option<Layout>,
    /// The blank lines since the banner or the last row.
    blank_lines: usize,
    /// Whether some row fills the column of values, and of groups. A column is as wide as its widest row, so if no row
    /// fills it, a row is missing.
    fills_values: bool,
    fills_groups: bool,
    /// What may be missing if the report ends here.
    pub rest: Unread,
}

/// The columns that all the rows of a report share.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Layout {
    end_of_value: usize,
    dash: usize,
}

struct TextRow<'a> {
    value: i128,
    group: &'a str,
    description: &'a str,
    indent: usize,
    layout: Layout,
    is_padded: bool,
}

impl<'a> TextRow<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (value, rest) = line.trim_start().split_at(line.trim_start().find(char::is_whitespace)?);
        let value = billionths(value)?;
        let (group, description) = rest.split_once(" - ").or_else(|| Some((rest.strip_suffix(" -")?, "")))?;
        (!group.is_empty()).then(|| Self {
            value,
            group: group.trim(),
            description: description.trim(),
            indent: indent(line),
            layout: Layout { end_of_value: line.len() - rest.len(), dash: line.len() - rest.len() + group.len() },
            is_padded: group.len() > 1 && group.ends_with(' '),
        })
    }
}

impl TextReport {
    /// Takes a line, or returns false if the report ended before it. `is_whole` is false if no line break follows.
    pub fn push(&mut self, number: u64, line: &str, is_whole: bool, total: &mut Total) -> Result<bool, ReadError> {
        let line = &*with_plain_spaces(line);
        let text = line.trim();
        if text.is_empty() {
            // Spaces at the very end are the start of a row.
            self.blank_lines += usize::from(is_whole);
            return Ok(true);
        }
        let Some(banner_indent) = self.indent else {
            if !(text.starts_with("===") && text.ends_with("-===")) {
                return Err(ReadError::truncated(number, "its banner lacks the lower rule"));
            }
            self.indent = Some(indent(line));
            self.blank_lines = 0;
            return Ok(true);
        };

        // Pasting may double each line break. So a row goes on past the closing blank line, if it lines up.
        let goes_on =
            |row: &TextRow<'_>| self.layout.map_or(self.blank_lines > 2, |layout| layout.dash == row.layout.dash);
        let row = TextRow::parse(line).filter(|row| !self.is_closed() || goes_on(row));
        let Some(row) = row else {
            return if self.is_closed() { Ok(false) } else { self.check_last_line(number, text).map(|()| false) };
        };
        if !is_whole {
            let advice = "if the row is whole, end it with a line break";
            return Err(ReadError::at(number, "the report is truncated: the file ends within a row").advise(advice));
        }
        if row.description.ends_with(RULE) {
            return Err(ReadError::truncated(number, "another starts within this row"));
        }
        total.flat.add_row(row.group, row.description, row.value);
        if self.rest.last_group != row.group {
            self.rest = Unread { last_group: row.group.into(), ..Unread::default() };
        }
        self.rest.names.insert(row.description.into());
        self.layout = Some(row.layout);
        self.blank_lines = 0;
        self.fills_values |= row.indent <= banner_indent;
        self.fills_groups |= !row.is_padded;
        Ok(true)
    }

    /// Refuses a damaged row in the place of the closing blank line.
    fn check_last_line(&self, number: u64, text: &str) -> Result<(), ReadError> {
        if text.contains(" - ") || text.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit()) {
            let cause = format!("expected a row, `value group - description`, but found {}", excerpt(text));
            return Err(ReadError::at(number, cause).advise("the report is truncated or was edited"));
        }
        Ok(())
    }

    pub fn is_closed(&self) -> bool {
        self.indent.is_some() && self.blank_lines >= if self.layout.is_some() { 1 } else { 2 }
    }

    /// Refuses a report that shows that rows are missing.
    pub fn check_end(&self, number: u64) -> Result<(), ReadError> {
        if self.is_closed() {
            Ok(())
        } else if self.layout.is_none() {
            Err(ReadError::truncated(number, "no row follows its banner"))
        } else if !(self.fills_values && self.fills_groups) {
            Err(ReadError::truncated(number, "no blank line closes it, and its columns are padded for a missing row"))
        } else {
            Ok(())
        }
    }
}

/// Whether a line of a log is a row of an earlier report. A report that ended before its first row has no layout, and
/// any row fits it.
pub fn is_stray_row(line: &str, layouts: &BTreeSet<Option<Layout>>) -> bool {
    let fits = |row: TextRow<'_>| layouts.contains(&Some(row.layout)) || layouts.contains(&None);
    !layouts.is_empty() && TextRow::parse(&with_plain_spaces(line.trim_end_matches('\n'))).is_some_and(fits)
}

pub fn is_title(text: &str) -> bool {
    text.starts_with("...") && with_plain_spaces(text) == TITLE
}

/// Text that was copied from a web page or a mail has no-break spaces.
fn with_plain_spaces(line: &str) -> Cow<'_, str> {
    if line.contains('\u{a0}') { line.replace('\u{a0}', " ").into() } else { line.into() }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
