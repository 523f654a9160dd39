//! A JSON object among other lines: where it ends, and whether it is a record, LLVM's report or part of a log.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::error::Category;

use super::fault::{Fault, MAX_BYTES, MAX_DEPTH, MAX_MEBIBYTES, excerpt};
use super::total::Total;
use super::{flat, number, table};

/// What only a report has: `"group.name": 1` at the start of a line or of the object, or a piece of a record.
static SIGN_OF_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let member = r#"(?m)(?:\A\{|^)[ \t]*"[^"\n]*\.[^"\n]*"[ \t]*:[ \t]*(?:-?[0-9]|"-?[0-9]+")"#;
    Regex::new(&[member, r#"\A\{"group": .*"kind": "#].join("|")).expect("the pattern is valid")
});

/// What a record has, even if it is cut short or its fields were sorted.
static SIGN_OF_RECORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""format"\s*:\s*"stats-record"|"statistics"\s*:\s*\[\s*\{[^\[]*"kind"\s*:"#)
        .expect("the pattern is valid")
});

/// Whether a line outside any object belongs in a report.
pub fn is_member(line: &str) -> bool {
    line.starts_with('"') && (SIGN_OF_REPORT.is_match(line) || SIGN_OF_RECORD.is_match(line))
}

/// Whether a line is `group.name: 1` with its quotes lost or replaced.
pub fn is_unquoted_member(line: &str) -> bool {
    let is_key = |key: &str| key.contains('.') && !key.contains(' ');
    let is_number = |value: &str| number::billionths(value.trim_start().trim_end_matches(',')).is_some();
    line.rsplit_once(": ").is_some_and(|(key, value)| is_key(key) && is_number(value))
}

/// The lines of an object so far.
pub struct Object {
    first_line: u64,
    text: String,
    depth: usize,
}

impl Object {
    pub fn new(first_line: u64) -> Self {
        Self { first_line, text: String::new(), depth: 0 }
    }

    /// Whether it is JSON if it goes on with `text`. Logs have braces too, but seldom a quote after one.
    pub fn can_continue(&self, text: &str) -> bool {
        text.is_empty() || text.starts_with(['"', '}']) || self.text.trim_ascii_end() != "{"
    }

    /// Takes a line, and returns what is left of it if the object ends there.
    pub fn push<'a>(&mut self, number: u64, line: &'a str) -> Result<Option<&'a str>, Fault> {
        let end = self.find_end(number, line)?;
        let (inside, rest) = line.split_at(end.unwrap_or(line.len()));
        if self.text.len() + inside.len() > MAX_BYTES {
            return Err(Fault::at(self.first_line, format!("this JSON is over the limit of {MAX_MEBIBYTES} MiB")));
        }
        self.text.push_str(inside);
        self.text.extend(end.is_none().then_some('\n'));
        Ok(end.map(|_| rest))
    }

    fn find_end(&mut self, number: u64, line: &str) -> Result<Option<usize>, Fault> {
        // No string spans lines.
        let mut in_string = false;
        let mut bytes = line.bytes().enumerate();
        while let Some((index, byte)) = bytes.next() {
            match byte {
                b'"' => in_string = !in_string,
                b'\\' if in_string => drop(bytes.next()),
                _ if in_string => {}
                b'{' | b'[' if self.depth == MAX_DEPTH => {
                    return Err(Fault::at(number, format!("this JSON is nested over the limit of {MAX_DEPTH} levels")));
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth == 1 => return Ok(Some(index + 1)),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        Ok(None)
    }

    /// Adds it to the total if it is a report, and says whether it was.
    pub fn close(self, total: &mut Total) -> Result<bool, Fault> {
        match flat::members(&self.text) {
            // An empty report has a blank line, which tells it from a log's `{}`.
            Ok(members) if members.is_empty() && !self.text.contains("\n\n") => return Ok(false),
            Ok(members) if flat::are_statistics(&members) => total.add_json(&members),
            Err(_) if SIGN_OF_RECORD.is_match(&self.text) => {
                total.add_record(&serde_json::from_str(&self.text).map_err(|error| self.record_fault(&error))?);
            }
            _ if self.is_damaged_report() => return Err(self.fault()),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn is_damaged_report(&self) -> bool {
        SIGN_OF_REPORT.is_match(&self.text) || self.text.lines().any(table::is_title)
    }

    /// Why the file cannot end within it.
    pub fn unclosed(self, last_line: u64) -> Fault {
        Fault::truncated(last_line, &format!("the `{{` on line {} is never closed", self.first_line))
    }

    fn fault(&self) -> Fault {
        let (offset, cause) = match flat::members(&self.text) {
            Err(flaw) => (self.text.len() - flaw.remaining, flaw.cause),
            Ok(members) => {
                let key = members.iter().map(|(key, _)| key).find(|key| !key.contains('.'));
                (key.and_then(|key| self.text.find(&format!("\"{key}\""))).unwrap_or(0), "a key must be `group.name`")
            }
        };
        let index = self.text[..offset].matches('\n').count();
        let line = excerpt(self.text.lines().nth(index).unwrap_or(""));
        Fault::at(self.first_line + index as u64, format!("not a statistic in LLVM's JSON: {cause}, in {line}"))
    }

    fn record_fault(&self, error: &serde_json::Error) -> Fault {
        let message = error.to_string();
        let cause = message.strip_suffix(&format!(" at line {} column {}", error.line(), error.column()));
        let is_json = error.classify() == Category::Data;
        let problem = if is_json { "cannot read the record" } else { "malformed record" };
        // A bad value is placed at the next token, which may start the next line.
        let lines_before = error.line().saturating_sub(if is_json && error.column() <= 1 { 2 } else { 1 });
        let line = self.first_line + lines_before as u64;
        Fault::at(line, format!("{problem}: {}", cause.unwrap_or(&message)))
    }
}
