//! JSON among other lines: whether it is LLVM's report, a record, a damaged one of those, or something else.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::IgnoredAny;
use serde_json::Error;
use serde_json::value::RawValue;

use super::fault::{Fault, excerpt};
use super::members::members;
use super::prefix::first;
use super::total::Total;
use super::window::line_breaks;
use crate::dataset::Record;

/// What only a report has: `"group.name": 1` first in a line or an object, or a piece of a record.
static SIGN_OF_REPORT: LazyLock<Regex> = LazyLock::new(|| {
    let member = r#"(?m)(?:\{|^)[ \t]*"[^"\n]*\.[^"\n]*"[ \t]*:[ \t]*(?:-?[0-9]|"-?[0-9]+")"#;
    Regex::new(&[member, r#"\A\{"group": .*"kind": "#].join("|")).expect("the pattern is valid")
});

/// What a record has, even if it is cut short or its fields were sorted.
static SIGN_OF_RECORD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""format"\s*:\s*"stats-record"|"statistics"\s*:\s*\[\s*\{[^\[]*"kind"\s*:"#)
        .expect("the pattern is valid")
});

pub const NESTED: &str = "this report is inside other JSON; put each report at the top level, as `jq '.[]'` does";
const LIT: &str = "these are lit's test results, which cannot be read; give the build's *.stats files instead";

pub enum Reading {
    /// It has been added to the total.
    Report,
    /// `{}`, which is a report only if the file holds nothing else.
    Empty,
    /// Well-formed, and no report. If it seems to hold statistics, this says why they are not read.
    Other(Option<&'static str>),
    /// Not JSON after all. Logs have braces too.
    Log,
}

/// Reads the value that `text`, at `line`, starts with. Returns its length too, or `None` if the text ends within it.
pub fn read(text: &str, line: u64, total: &mut Total) -> Result<Option<(Reading, usize)>, Fault> {
    if let Some(length) = total.add_familiar_record(text) {
        return Ok(Some((Reading::Report, length)));
    }
    let as_report = match members::<u64>(text).or_else(|_| members::<&RawValue>(text)) {
        // An empty report has a blank line, which tells it from a log's `{}`.
        Ok((none, length)) if none.is_empty() && line_breaks(&text[..length]) < 2 => {
            return Ok(Some((Reading::Empty, length)));
        }
        Ok((members, length)) => {
            total.start_report();
            members.iter().for_each(|(key, billionths)| total.add_member(key, *billionths));
            return Ok(Some((Reading::Report, length)));
        }
        Err(error) => error,
    };
    let as_record = match first::<Record<'_, &RawValue>>(text) {
        Ok((record, length)) => {
            let cases = record.cases.map_or(0, |cases| cases.get().as_ptr().addr() - text.as_ptr().addr());
            total.add_record(&text[..length], record).map_err(|error| {
                let number = line + line_breaks(&text[..cases]) + place(&error, &text[cases..]).0;
                Fault::at(number, format!("cannot read the record: {}", without_place(&error)))
            })?;
            return Ok(Some((Reading::Report, length)));
        }
        Err(error) => error,
    };
    let damaged = |json: &str| {
        let is_record = SIGN_OF_RECORD.is_match(json);
        let error = if is_record { &as_record } else { &as_report };
        let (cause, (number, row)) = (without_place(error), place(error, text));
        let cause = match (is_record, error.is_data()) {
            (true, true) => format!("cannot read the record: {cause}"),
            (true, false) => format!("malformed record: {cause}"),
            (false, _) => format!("not a statistic in LLVM's JSON: {cause}, in {}", excerpt(&text[row])),
        };
        let fault = Fault::at(line + number, cause);
        Err(if error.is_data() { fault } else { fault.advise("the report is truncated or was edited") })
    };

    match first::<IgnoredAny>(text) {
        Ok((_, length)) => {
            let json = &text[..length];
            let members: BTreeMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
            let has = |key| members.contains_key(key);
            let alike = members.iter().filter(|(key, value)| is_like_statistic(key, value.get())).count();
            let is_record = SIGN_OF_RECORD.is_match(json);
            if is_record && (has("format") || has("statistics")) || alike > 0 && 2 * alike >= members.len() {
                return damaged(json);
            }
            let is_nested = alike == 0 && (is_record || SIGN_OF_REPORT.is_match(json));
            let is_lits = has("tests") && json.contains("\"code\"");
            Ok(Some((Reading::Other(is_lits.then_some(LIT).or(is_nested.then_some(NESTED))), length)))
        }
        Err(error) if error.is_eof() => Ok(None),
        Err(error) => {
            let (number, row) = place(&error, text);
            let (json, last) = (&text[..row.end], text[row.clone()].trim());
            let is_cut_by_another = number > 0 && last.ends_with('{') && json[1..].trim_ascii_start().starts_with('"');
            let lost_quotes =
                last.split_once(": ").is_some_and(|(key, it)| !key.contains(' ') && is_like_statistic(key, it));
            if json.starts_with('{') && (is_part_of_report(json) || is_cut_by_another || lost_quotes) {
                return damaged(json);
            }
            Ok(Some((Reading::Log, row.start)))
        }
    }
}

pub fn is_part_of_report(text: &str) -> bool {
    SIGN_OF_REPORT.is_match(text) || SIGN_OF_RECORD.is_match(text)
}

fn is_like_statistic(key: &str, value: &str) -> bool {
    key.contains('.')
        && value
            .trim_start_matches([' ', '"', '-'])
            .split([',', '"'])
            .next()
            .is_some_and(|it| it.parse::<f64>().is_ok())
}

fn without_place(error: &Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into()
}

/// The line that an error is about: how many come before it, and where it is.
fn place(error: &Error, text: &str) -> (u64, std::ops::Range<usize>) {
    let start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let read = &text.as_bytes()[..text.len().min(start + error.column())];
    // A bad value is reported after the punctuation that follows it.
    let at = read.iter().rposition(|byte| !error.is_data() || !b"}], \t\n".contains(byte)).unwrap_or(0);
    let start = memchr::memrchr(b'\n', &read[..at]).map_or(0, |end| end + 1);
    (line_breaks(&read[..start]), start..text[start..].find('\n').map_or(text.len(), |length| start + length))
}
