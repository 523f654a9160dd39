//! Finds the reports in one file, among whatever else was logged there.

use std::io::{self, BufRead, Read};
use std::mem;

use super::fault::{Fault, MAX_BYTES, MAX_MEBIBYTES, excerpt};
use super::object::{self, Object};
use super::table::{self, RULE, TITLE, Table};
use super::total::Total;
use super::{flat, text};

/// What a sound file held.
#[derive(Debug, Default)]
pub struct Contents {
    /// Why it is foreign, if it holds no report and does not say that statistics are disabled.
    pub foreign: Option<Fault>,
    pub says_disabled: bool,
    /// The last line of a text report that may have lost rows.
    pub unclosed: Option<u64>,
}

/// Adds a file's reports to `total`, which is worthless after an error. `buffer` is scratch space of any size.
pub fn file(mut bytes: impl Read, buffer: &mut [u8], total: &mut Total) -> Result<Contents, Fault> {
    let length = fill(buffer, &mut bytes)?;
    let (head, is_whole) = (&buffer[..length], length < buffer.len());

    // Most files of a large build are one report, just as LLVM wrote it.
    let members = std::str::from_utf8(head).ok().filter(|_| is_whole).and_then(|text| flat::members(text).ok());
    if let Some(members) = members.filter(|members| flat::are_statistics(members)) {
        total.add_json(&members);
        return Ok(Contents::default());
    }
    // A terminal would wait for a second end of input.
    lines(text::decode(head.chain(bytes.take(if is_whole { 0 } else { u64::MAX }))), total)
}

fn fill(buffer: &mut [u8], bytes: &mut impl Read) -> io::Result<usize> {
    let mut length = 0;
    while length < buffer.len() {
        match bytes.read(&mut buffer[length..]) {
            Ok(0) => break,
            Ok(read) => length += read,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(length)
}

fn lines(mut input: impl BufRead, total: &mut Total) -> Result<Contents, Fault> {
    let mut scanner = Scanner::default();
    let mut bytes = Vec::new();
    while input.by_ref().take(MAX_BYTES as u64 + 1).read_until(b'\n', &mut bytes)? > 0 {
        scanner.number += 1;
        if bytes.len() > MAX_BYTES {
            return Err(Fault::at(scanner.number, format!("this line is over the limit of {MAX_MEBIBYTES} MiB")));
        }
        let line = String::from_utf8_lossy(&bytes);
        // A bare carriage return starts a line too, as after a progress bar.
        let before_ending = line.strip_suffix('\n').map(|line| line.trim_end_matches('\r'));
        for piece in
            before_ending.unwrap_or(&line).split_inclusive('\r').chain(before_ending.filter(|it| it.is_empty()))
        {
            scanner.push(&text::clean(piece), before_ending.is_some() || piece.ends_with('\r'), total)?;
        }
        bytes.clear();
    }
    scanner.finish()
}

#[derive(Default)]
enum Place {
    #[default]
    Log,
    Object(Object),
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
    first_text: Option<(u64, String)>,
    /// The last line of the log, if it may be the start of a report.
    opening: Option<Opening>,
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Banner,
    Brace,
}

impl Scanner {
    fn push(&mut self, line: &str, is_whole: bool, total: &mut Total) -> Result<(), Fault> {
        let mut text = line.trim();
        if self.first_text.is_none() && !text.is_empty() {
            self.first_text = Some((self.number, excerpt(text)));
        }
        self.continue_table(line, is_whole, total)?;
        // Objects may share a line.
        loop {
            match &mut self.place {
                Place::Table(_) => return Ok(()),
                Place::Object(object) if object.can_continue(text) => {
                    let Some(rest) = object.push(self.number, text)? else { return Ok(()) };
                    text = rest.trim_start();
                    self.close_object(text, total)?;
                }
                Place::Object(_) if object::is_unquoted_member(text) => {
                    return Err(Fault::at(
                        self.number,
                        format!("expected a key in double quotes, in {}", excerpt(text)),
                    ));
                }
                Place::Object(_) => self.place = Place::Log,
                Place::Log | Place::AfterTable(_) => {
                    if !self.log(text, line, total)? {
                        return Ok(());
                    }
                }
            }
        }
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

    fn close_object(&mut self, rest: &str, total: &mut Total) -> Result<(), Fault> {
        let Place::Object(object) = mem::take(&mut self.place) else { return Ok(()) };
        if object.close(total)? {
            self.has_report = true;
            if rest.starts_with([',', ']', '}']) {
                let advice = "put each report at the top level, as `jq '.[]'` does";
                return Err(Fault::at(self.number, "this report is inside other JSON").advise(advice));
            }
        }
        Ok(())
    }

    /// Looks at `text`, the end of a line outside any report. True if an object starts, which is to take it.
    fn log(&mut self, text: &str, line: &str, total: &mut Total) -> Result<bool, Fault> {
        if text.is_empty() {
            return Ok(false);
        }
        let opening = self.opening.take();
        if text.strip_prefix('{').is_some_and(|rest| rest.is_empty() || rest.trim_start().starts_with(['"', '}'])) {
            self.place = Place::Object(Object::new(self.number));
            return Ok(true);
        }
        if object::is_member(text) {
            // A report starts mid-line if the program's last line was unfinished.
            if opening != Some(Opening::Brace) || !(line.starts_with('\t') || text.contains("\"stats-record\"")) {
                return Err(Fault::truncated(self.number, "no `{` starts a line before this part of it"));
            }
            let mut object = Object::new(self.number.saturating_sub(1));
            object.push(self.number, "{")?;
            self.place = Place::Object(object);
            return Ok(true);
        }

        if table::is_title(text) {
            total.start_table();
            (self.place, self.has_report) = (Place::Table(Table::default()), true);
        } else if text.starts_with("Statistics are disabled.") {
            self.contents.says_disabled = true;
        } else if text.starts_with("===-") && RULE.starts_with(text)
            || opening == Some(Opening::Banner) && TITLE.starts_with(text)
        {
            self.opening = Some(Opening::Banner);
        } else if text.ends_with('{') {
            self.opening = Some(Opening::Brace);
        }
        Ok(false)
    }

    fn finish(mut self) -> Result<Contents, Fault> {
        match mem::take(&mut self.place) {
            Place::Object(object) => return Err(object.unclosed(self.number)),
            Place::Table(table) => self.end_table(&table)?,
            _ if self.opening == Some(Opening::Banner) => {
                return Err(Fault::truncated(self.number, "the file ends within a banner"));
            }
            _ => {}
        }
        if !self.has_report && !self.contents.says_disabled {
            self.contents.foreign = Some(foreign(self.first_text));
        }
        Ok(self.contents)
    }
}

fn foreign(first_text: Option<(u64, String)>) -> Fault {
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
