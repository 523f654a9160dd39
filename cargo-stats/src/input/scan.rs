//! Finds the reports in one file, among whatever else was logged there.

use std::collections::BTreeSet;
use std::io::BufRead;
use std::mem;

use super::fault::{MAX_BYTES, MAX_MEBIBYTES, ReadError, excerpt};
use super::json::{self, JsonContent, NotAReport, Other, Setting};
use super::options::Dialect;
use super::place::ReportLocation;
use super::plain::number::Numbers;
use super::table::{self, Layout, RULE, TITLE, TextReport};
use super::total::Total;
use super::window::{LineBuffer, line_breaks};
use super::{foreign, wrapped};
use crate::dataset::{Unread, exchange};

const MLIR_TITLE: &str = "... Pass statistics report ...";
const MLIR: &str =
    "this is MLIR's pass statistics report, which cannot be read; the output of LLVM's -stats and -stats-json can be";
const AMONG_TEXT: &str =
    "these plain numbers have other text after them, so they are not read; give them a file of their own";
const UNCLOSED: &str = "no blank line closes the report, so it may be truncated; if it is whole, add one";

/// What was found in a file that could be read, apart from its numbers.
#[derive(Debug, Default)]
pub struct FileContents {
    /// Why the file is not statistics. Set if it holds no report, and does not say that statistics are disabled.
    pub foreign: Option<ReadError>,
    /// It is well-formed JSON from end to end, and nothing suggests that it was meant to be read.
    pub is_unrelated_json: bool,
    pub says_disabled: bool,
    /// Where it has statistics that are not read, or may have lost some, and why.
    pub skipped: Option<(u64, &'static str)>,
    /// The reports of ours or of LLVM's that may have rows which were not read. Its `why` starts with the line's number.
    pub unread: Option<Unread>,
    /// The line on which a report says that it repeats an earlier one.
    pub repeat: Option<u64>,
}

/// Adds a file's reports to `total`, which is worthless after an error.
pub fn file(
    mut window: LineBuffer<impl BufRead>,
    setting: Setting<'_>,
    total: &mut Total,
) -> Result<FileContents, ReadError> {
    let mut scanner = Scanner::default();
    while !window.rest().is_empty() || window.extend()? {
        scanner.number = window.line;
        let length = scanner.step(&mut window, setting, total)?;
        window.advance(length);
    }
    scanner.finish(setting.place, total)
}

#[derive(Default)]
enum ScanState {
    #[default]
    Log,
    /// After what may be the start of a banner.
    Banner,
    Table(TextReport),
}

#[derive(Default)]
struct Scanner {
    number: u64,
    state: ScanState,
    /// The columns of the text reports so far. A later line that fits them is a row that was separated from its report.
    layouts: BTreeSet<Option<Layout>>,
    contents: FileContents,
    has_report: bool,
    has_log: bool,
    has_other_json: bool,
    /// Plain numbers, each with its line. They count only if the file has nothing but JSON.
    numbers: Vec<(u64, Numbers)>,
    /// The first JSON that is not plain numbers.
    misfit: Option<NotAReport>,
    /// Why the first of the `numbers` that looks like one of LLVM's reports is not one.
    damage: Option<ReadError>,
    first_text: Option<(u64, String)>,
}

impl Scanner {
    /// Reads a line or a JSON value, and returns its length.
    fn step(
        &mut self,
        window: &mut LineBuffer<impl BufRead>,
        setting: Setting<'_>,
        total: &mut Total,
    ) -> Result<usize, ReadError> {
        if matches!(self.state, ScanState::Table(_)) {
            let line = first_line(window.rest());
            self.continue_table(line.trim_end_matches('\n'), line.ends_with('\n'), total)?;
            if matches!(self.state, ScanState::Table(_)) {
                return Ok(line.len());
            }
        }
        let text = window.rest().trim_start_matches(|it: char| it.is_whitespace() && it != '\n');
        let indent = window.rest().len() - text.len();
        if text.is_empty() || text.starts_with('\n') {
            return Ok(indent + first_line(text).len());
        }
        if (text.starts_with('"') || text.starts_with("{\"group\": ")) && json::is_part_of_report(first_line(text)) {
            return Err(ReadError::truncated(
                self.number,
                "this is the middle of a JSON report, and no earlier line starts with `{`",
            ));
        }
        let may_be_json = self.first_text.is_none() || text.starts_with('{');
        self.first_text.get_or_insert_with(|| (self.number, excerpt(first_line(text))));
        window.advance(indent);
        match may_be_json.then(|| self.json(window, setting, total)).transpose()? {
            Some(length @ 1..) => Ok(length),
            _ => self.log(window, total),
        }
    }

    /// Returns 0 if this line is not JSON.
    fn json(
        &mut self,
        window: &mut LineBuffer<impl BufRead>,
        file: Setting<'_>,
        total: &mut Total,
    ) -> Result<usize, ReadError> {
        let start = self.number;
        let setting = Setting {
            place: ReportLocation { line: start, ..file.place },
            dialect: if self.has_log { Some(Dialect::Llvm) } else { file.dialect },
            plain: file.plain.filter(|_| !self.has_log),
        };
        // Avoid parsing a large record again each time that the buffer grows. In our own layout it ends at a `}` that
        // starts a line, so read that far first.
        let is_ours = window.rest().starts_with("{\n  \"format\": \"stats-record\",\n");
        while is_ours && memchr::memmem::find(window.rest().as_bytes(), b"\n}").is_none() && window.extend()? {}
        let (json, length) = loop {
            if let Some(found) = json::read(window.rest(), setting, total)? {
                break found;
            } else if window.rest().len() > window.limit {
                return Err(ReadError::at(start, format!("this JSON is over the limit of {MAX_MEBIBYTES} MiB")));
            } else if !window.extend()? {
                let last = start + line_breaks(window.rest().trim_end_matches('\n'));
                let unclosed = ReadError::truncated(last, &format!("the `{{` on line {start} is never closed"));
                return if window.rest().starts_with('{') { Err(unclosed) } else { Ok(0) };
            }
        };
        let (value, rest) = window.rest().split_at(length);
        match json {
            JsonContent::Report if rest.trim_start_matches([' ', '\t']).starts_with([',', ']', '}']) => {
                return Err(ReadError::at(start + line_breaks(value), json::NESTED));
            }
            JsonContent::Report => {
                self.has_report = true;
                self.note_repeat(value, start);
            }
            JsonContent::Empty => {}
            JsonContent::Other(other) => {
                if let Some(why) = wrapped::quoted(value) {
                    self.note_unread(Unread::default(), why);
                }
                self.other_json(start, other)?;
            }
            JsonContent::Log(fault) => {
                if !self.has_log
                    && window.rest().starts_with(['{', '['])
                    && window.rest()[1..].trim_start().starts_with(['"', '{'])
                {
                    self.misfit.get_or_insert(NotAReport { fault, is_near: false });
                }
                self.has_log = true;
                return Ok(length);
            }
        }
        self.state = ScanState::Log;
        Ok(length)
    }

    fn other_json(&mut self, line: u64, Other { plain, unread, damage }: Other) -> Result<(), ReadError> {
        self.has_other_json = true;
        match (plain, damage) {
            (Some(Ok(numbers)), damage) => {
                self.damage = self.damage.take().or(damage);
                self.numbers.extend((!numbers.is_empty()).then_some((line, numbers)));
                return Ok(());
            }
            (_, Some(damage)) => return Err(damage),
            (Some(Err(misfit)), None) => _ = self.misfit.get_or_insert(misfit),
            (None, None) => {}
        }
        match unread {
            Some(json::NESTED) => self.note_unread(Unread::default(), json::NESTED),
            _ => self.contents.skipped = self.contents.skipped.or(unread.map(|why| (line, why))),
        }
        Ok(())
    }

    fn log(&mut self, window: &mut LineBuffer<impl BufRead>, total: &mut Total) -> Result<usize, ReadError> {
        self.has_log = true;
        let length = first_line(window.rest()).len();
        if window.rest()[..length].ends_with("{\n") && length > 2 {
            // A report starts mid-line if the program's last line was unfinished.
            while window.rest()[length..].trim_start().is_empty()
                && window.rest().len() < MAX_BYTES
                && window.extend()?
            {}
            let next = first_line(window.rest()[length..].trim_start_matches('\n'));
            if (next.starts_with('\t') || next.contains("\"stats-record\"")) && json::is_part_of_report(next) {
                return Ok(length - 2);
            }
        }
        if table::is_stray_row(&window.rest()[..length], &self.layouts) {
            let cause = "other output interrupts the report before this row";
            let advice = "give it a file of its own, with RUST_STATS_FILE or LLVM's -info-output-file";
            return Err(ReadError::at(self.number, cause).advise(advice));
        }
        let text = window.rest()[..length].trim();
        let is_in_banner = matches!(self.state, ScanState::Banner);
        if table::is_title(text) {
            total.flat.start_report();
            self.state = ScanState::Table(TextReport::default());
            self.has_report = true;
        } else if text.starts_with("===-") && RULE.starts_with(text) || is_in_banner && TITLE.starts_with(text) {
            self.state = ScanState::Banner;
        } else {
            self.contents.says_disabled |= text.starts_with("Statistics are disabled.");
            let foreign = (text == MLIR_TITLE).then_some(MLIR).or(foreign::is_rustcs(text).then_some(foreign::RUSTC));
            if let Some(why) = foreign {
                self.contents.skipped.get_or_insert((self.number, why));
            } else if let Some(why) = wrapped::prefixed(text).or_else(|| wrapped::quoted(text)) {
                self.note_unread(Unread::default(), why);
            }
            if is_in_banner {
                self.state = ScanState::Log;
            }
        }
        Ok(length)
    }

    fn continue_table(&mut self, line: &str, is_whole: bool, total: &mut Total) -> Result<(), ReadError> {
        let ScanState::Table(mut table) = mem::take(&mut self.state) else { return Ok(()) };
        if table.push(self.number, line, is_whole, total)? {
            self.note_repeat(line, self.number);
            self.state = ScanState::Table(table);
        } else {
            self.end_table(&table)?;
            self.layouts.insert(table.layout);
        }
        Ok(())
    }

    fn end_table(&mut self, table: &TextReport) -> Result<(), ReadError> {
        if !table.is_closed() {
            self.note_unread(table.rest.clone(), UNCLOSED);
        }
        table.check_end(self.number)
    }

    /// `text` is a report, or a row of one, that starts on the line `start`.
    fn note_repeat(&mut self, text: &str, start: u64) {
        let signs = [exchange::REPEAT_KEY, exchange::REPEAT_DESCRIPTION];
        if let Some(at) = signs.iter().find_map(|sign| memchr::memmem::find(text.as_bytes(), sign.as_bytes())) {
            self.contents.repeat.get_or_insert(start + line_breaks(&text[..at]));
        }
    }

    fn note_unread(&mut self, unread: Unread, why: &'static str) {
        self.contents.skipped.get_or_insert((self.number, why));
        let unread = Unread { why: format!("{}: {why}", self.number), ..unread };
        self.contents.unread = Unread::either(self.contents.unread.take(), Some(unread));
    }

    fn finish(mut self, place: ReportLocation<'_>, total: &mut Total) -> Result<FileContents, ReadError> {
        total.end_file(self.has_log);
        match mem::take(&mut self.state) {
            ScanState::Table(table) => self.end_table(&table)?,
            ScanState::Banner => return Err(ReadError::truncated(self.number, "the file ends within a banner")),
            _ => {}
        }
        if let Some(damage) = self.damage.filter(|_| self.has_report || self.has_log) {
            return Err(damage);
        }
        let is_json = self.first_text.is_some() && !self.has_log;
        let is_meant = !self.numbers.is_empty() || self.misfit.as_ref().is_some_and(|misfit| misfit.is_near);
        if let Some(misfit) = self.misfit.take_if(|_| is_json && is_meant && self.contents.skipped.is_none()) {
            return Err(misfit.fault);
        }
        if is_json && !self.numbers.is_empty() {
            for (line, numbers) in self.numbers {
                total.add_numbers(ReportLocation { line, ..place }, numbers);
            }
        } else if is_json && !self.has_report && !self.has_other_json {
            total.flat.start_report();
        } else if !self.has_report && !self.contents.says_disabled {
            let skipped = self.contents.skipped.map(|(line, why)| ReadError::at(line, why));
            let among_text = self.numbers.first().map(|(line, _)| ReadError::at(*line, AMONG_TEXT));
            let fault = skipped.or(self.misfit.map(|misfit| misfit.fault)).or(among_text);
            self.contents.foreign = Some(fault.unwrap_or_else(|| describe_foreign(self.first_text)));
            self.contents.is_unrelated_json = is_json;
        }
        Ok(self.contents)
    }
}

fn first_line(text: &str) -> &str {
    text.split_inclusive('\n').next().unwrap_or_default()
}

fn describe_foreign(first_text: Option<(u64, String)>) -> ReadError {
    let Some((number, start)) = first_text else {
        return ReadError::at(1, "the file is empty: it is truncated, or no statistics were written to it");
    };
    let cause = if start.starts_with("`--- !") {
        "this file holds remarks, not statistics: read it with `cargo stats remarks`".into()
    } else if start.contains("\\u{") || start.contains('\u{fffd}') {
        "not statistics: it is not text in UTF-8, or in UTF-16 with a byte order mark".into()
    } else {
        format!("not statistics: found no record, and neither of LLVM's reports, in a file that starts with {start}")
    };
    ReadError::at(number, cause)
}
