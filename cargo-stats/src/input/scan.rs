//! Finds the reports in one file, among whatever else was logged there.

use std::io::BufRead;
use std::mem;
use std::sync::LazyLock;

use regex::Regex;

use super::fault::{Fault, MAX_BYTES, MAX_MEBIBYTES, excerpt};
use super::foreign;
use super::json::{self, Reading};
use super::table::{self, RULE, TITLE, Table};
use super::total::Total;
use super::window::{Window, line_breaks};

const MLIR_TITLE: &str = "... Pass statistics report ...";
const MLIR: &str = "this is MLIR's pass statistics report, which cannot be read; LLVM's -stats and -stats-json can";
const PREFIXED: &str = "this report's lines have a prefix, so it is not read; remove that, as `cut` or `sed` can";

/// The title of LLVM's text, the first field of a record, or a row of LLVM's JSON, after something else.
static PREFIXED_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let signs = [
        r"\.\.\. Statistics Collected \.\.\.$",
        r#""format": ?"stats-record""#,
        r#"\s"[^"\s]+\.[^"]+": -?[0-9][0-9.e+-]*,?$"#,
    ];
    Regex::new(&signs.join("|")).expect("the pattern is valid")
});

/// What a sound file held.
#[derive(Debug, Default)]
pub struct Contents {
    /// Why it is foreign, if it holds no report and does not say that statistics are disabled.
    pub foreign: Option<Fault>,
    /// It is well-formed JSON from end to end.
    pub is_json: bool,
    pub says_disabled: bool,
    /// The last line of a text report that may have lost rows.
    pub unclosed: Option<u64>,
    /// Where it has statistics in a form that is not read, and why not.
    pub unread: Option<(u64, &'static str)>,
}

/// Adds a file's reports to `total`, which is worthless after an error.
pub fn file(mut window: Window<impl BufRead>, total: &mut Total) -> Result<Contents, Fault> {
    let mut scanner = Scanner::default();
    while !window.rest().is_empty() || window.extend()? {
        scanner.number = window.line;
        let length = scanner.step(&mut window, total)?;
        window.advance(length);
    }
    scanner.finish(total)
}

#[derive(Default)]
enum Place {
    #[default]
    Log,
    /// After what may be the start of a banner.
    Banner,
    Table(Table),
    /// In the lines that directly follow a text report that no blank line closed.
    AfterTable(Table),
}

#[derive(Default)]
struct Scanner {
    number: u64,
    place: Place,
    contents: Contents,
    has_report: bool,
    has_log: bool,
    has_other_json: bool,
    first_text: Option<(u64, String)>,
}

impl Scanner {
    /// Reads a line or a JSON value, and returns its length.
    fn step(&mut self, window: &mut Window<impl BufRead>, total: &mut Total) -> Result<usize, Fault> {
        if matches!(self.place, Place::Table(_) | Place::AfterTable(_)) {
            let line = first_line(window.rest());
            self.continue_table(line.trim_end_matches('\n'), line.ends_with('\n'), total)?;
            if matches!(self.place, Place::Table(_)) {
                return Ok(line.len());
            }
        }
        let text = window.rest().trim_start_matches(|it: char| it.is_whitespace() && it != '\n');
        let indent = window.rest().len() - text.len();
        if text.is_empty() || text.starts_with('\n') {
            return Ok(indent + first_line(text).len());
        }
        if (text.starts_with('"') || text.starts_with("{\"group\": ")) && json::is_part_of_report(first_line(text)) {
            return Err(Fault::truncated(self.number, "no `{` starts a line before this part of it"));
        }
        let may_be_json = self.first_text.is_none() || text.starts_with('{');
        self.first_text.get_or_insert_with(|| (self.number, excerpt(first_line(text))));
        window.advance(indent);
        match may_be_json.then(|| self.json(window, total)).transpose()? {
            Some(length @ 1..) => Ok(length),
            _ => self.log(window, total),
        }
    }

    /// Returns 0 if this line is not JSON.
    fn json(&mut self, window: &mut Window<impl BufRead>, total: &mut Total) -> Result<usize, Fault> {
        let start = self.number;
        // A large record would be parsed again each time that the window grows. As we write it, its end is plain.
        let is_ours = window.rest().starts_with("{\n  \"format\": \"stats-record\",\n");
        while is_ours && memchr::memmem::find(window.rest().as_bytes(), b"\n}").is_none() && window.extend()? {}
        let (json, length) = loop {
            if let Some(found) = json::read(window.rest(), start, total)? {
                break found;
            } else if window.rest().len() > window.limit {
                return Err(Fault::at(start, format!("this JSON is over the limit of {MAX_MEBIBYTES} MiB")));
            } else if !window.extend()? {
                let last = start + line_breaks(window.rest().trim_end_matches('\n'));
                let unclosed = Fault::truncated(last, &format!("the `{{` on line {start} is never closed"));
                return if window.rest().starts_with('{') { Err(unclosed) } else { Ok(0) };
            }
        };
        let (value, rest) = window.rest().split_at(length);
        match json {
            Reading::Report if rest.trim_start_matches([' ', '\t']).starts_with([',', ']', '}']) => {
                return Err(Fault::at(start + line_breaks(value), json::NESTED));
            }
            Reading::Report => self.has_report = true,
            Reading::Empty => {}
            Reading::Other(why) => {
                self.has_other_json = true;
                self.contents.unread = self.contents.unread.or(why.map(|why| (start, why)));
            }
            Reading::Log => {
                self.has_log = true;
                return Ok(length);
            }
        }
        self.place = Place::Log;
        Ok(length)
    }

    fn log(&mut self, window: &mut Window<impl BufRead>, total: &mut Total) -> Result<usize, Fault> {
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
        let text = window.rest()[..length].trim();
        let is_in_banner = matches!(self.place, Place::Banner);
        if table::is_title(text) {
            total.start_report();
            (self.place, self.has_report) = (Place::Table(Table::default()), true);
        } else if text.starts_with("===-") && RULE.starts_with(text) || is_in_banner && TITLE.starts_with(text) {
            self.place = Place::Banner;
        } else {
            self.contents.says_disabled |= text.starts_with("Statistics are disabled.");
            let unread = (text == MLIR_TITLE).then_some(MLIR).or(foreign::is_rustcs(text).then_some(foreign::RUSTC));
            let unread = unread.or_else(|| PREFIXED_REPORT.is_match(text).then_some(PREFIXED));
            self.contents.unread = self.contents.unread.or(unread.map(|why| (self.number, why)));
            if is_in_banner {
                self.place = Place::Log;
            }
        }
        Ok(length)
    }

    fn continue_table(&mut self, line: &str, is_whole: bool, total: &mut Total) -> Result<(), Fault> {
        self.place = match mem::take(&mut self.place) {
            Place::Table(mut table) => {
                if table.push(self.number, line, is_whole, total)? {
                    Place::Table(table)
                } else if table.is_closed() {
                    Place::Log
                } else {
                    self.end_table(&table)?;
                    Place::AfterTable(table)
                }
            }
            Place::AfterTable(table) if table.lines_up_with(line) => {
                let cause = "other output interrupts the report before this row";
                let advice = "give it a file of its own, with RUST_STATS_FILE or LLVM's -info-output-file";
                return Err(Fault::at(self.number, cause).advise(advice));
            }
            Place::AfterTable(_) if line.trim().is_empty() => Place::Log,
            place => place,
        };
        Ok(())
    }

    fn end_table(&mut self, table: &Table) -> Result<(), Fault> {
        if !table.is_closed() {
            self.contents.unclosed.get_or_insert(self.number);
        }
        table.check_end(self.number)
    }

    fn finish(mut self, total: &mut Total) -> Result<Contents, Fault> {
        total.end_file();
        match mem::take(&mut self.place) {
            Place::Table(table) => self.end_table(&table)?,
            Place::Banner => return Err(Fault::truncated(self.number, "the file ends within a banner")),
            _ => {}
        }
        self.contents.is_json = self.first_text.is_some() && !self.has_log;
        if self.contents.is_json && !self.has_report && !self.has_other_json {
            total.start_report();
        } else if !self.has_report && !self.contents.says_disabled {
            let unread = self.contents.unread.map(|(line, why)| Fault::at(line, why));
            self.contents.foreign = Some(unread.unwrap_or_else(|| describe_foreign(self.first_text)));
        }
        Ok(self.contents)
    }
}

fn first_line(text: &str) -> &str {
    text.split_inclusive('\n').next().unwrap_or_default()
}

fn describe_foreign(first_text: Option<(u64, String)>) -> Fault {
    let Some((number, start)) = first_text else {
        return Fault::at(1, "the file is empty: it is truncated, or no statistics were written to it");
    };
    let cause = if start.starts_with("`--- !") {
        "this file holds remarks, not statistics: read it with `cargo stats remarks`".into()
    } else if start.contains("\\u{") || start.contains('\u{fffd}') {
        "not statistics: it is not text in UTF-8, or in UTF-16 with a byte order mark".into()
    } else {
        format!("not statistics: found no record, and neither of LLVM's reports, in a file that starts with {start}")
    };
    Fault::at(number, cause)
}
