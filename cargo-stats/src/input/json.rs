//! JSON among other lines: whether it is LLVM's report, a record, a damaged one of those, or something else.

use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde::de::value::MapDeserializer;
use serde::de::{self, Deserialize};
use serde_json::Error;

use super::fault::{ReadError, excerpt};
use super::flat::{billionths, has_fraction};
use super::merges::Merges;
use super::options::Dialect;
use super::outline::{Member, Outline, outline};
use super::place::ReportLocation;
use super::plain::{self, number::Numbers};
use super::total::Total;
use super::window::line_breaks;
use crate::dataset::{Notes, Record, ReportCounts};

/// Matches what only a report has: `"group.name": 1` at the start of a line or an object, or a statistic of a record.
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

/// What is known of the file that some JSON is in.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub place: ReportLocation<'a>,
    /// What flat JSON with dotted keys is, if the file's name, a flag or a log says.
    pub dialect: Option<Dialect>,
    /// How plain numbers merge, if the file may hold those.
    pub plain: Option<&'a Merges>,
}

pub enum JsonContent {
    /// It has been added to the total.
    Report,
    /// `{}`, which is a report only if the file holds nothing else.
    Empty,
    /// Well-formed, and no report.
    Other(Other),
    /// Not JSON after all. Logs have braces too. If the file holds nothing else, this is what is wrong with it.
    Log(ReadError),
}

pub struct Other {
    /// Its plain numbers, or why it has none. `None` if the file may not hold those.
    pub plain: Option<Result<Numbers, NotAReport>>,
    /// Why it is not read, if it holds statistics in a form that is known.
    pub unread: Option<&'static str>,
    /// Set if it looks much like one of LLVM's reports. Unless it is plain numbers, it is then refused as damaged.
    pub damage: Option<ReadError>,
}

pub struct NotAReport {
    pub fault: ReadError,
    /// It was probably meant to be read.
    pub is_near: bool,
}

/// Reads the value that `text` starts with. Returns its length too, or `None` if the text ends within it.
pub fn read(text: &str, setting: Setting<'_>, total: &mut Total) -> Result<Option<(JsonContent, usize)>, ReadError> {
    if let Some(length) = total.add_familiar_record(text) {
        return Ok(Some((JsonContent::Report, length)));
    }
    let source = JsonText { text, setting };
    match outline(text) {
        Ok((Outline(members), length)) => {
            let source = JsonText { text: &text[..length], setting };
            Ok(Some((source.classify(members, total)?, length)))
        }
        Err(error) if error.is_eof() => Ok(None),
        Err(error) => {
            let offset = source.offset(text, &error);
            let row = source.row(offset);
            let json = &text[..row.end];
            let last = text[row.clone()].trim();
            let is_cut_by_another =
                row.start > 0 && last.ends_with('{') && json[1..].trim_ascii_start().starts_with('"');
            let lost_quotes =
                last.split_once(": ").is_some_and(|(key, it)| !key.contains(' ') && is_like_statistic(key, it));
            if !json.starts_with('{') || !(is_part_of_report(json) || is_cut_by_another || lost_quotes) {
                let cause = format!("malformed JSON: {}, at {}", without_place(&error), source.around(offset));
                let fault = source.fault(offset, cause).advise("write each value as a number, or as null for none");
                return Ok(Some((JsonContent::Log(fault), row.start)));
            }
            let fault = if SIGN_OF_RECORD.is_match(json) {
                source.fault(row.start, format!("malformed record: {}", without_place(&error)))
            } else {
                source.bad_member(offset, &without_place(&error))
            };
            Err(fault.advise("the report is truncated or was edited"))
        }
    }
}

/// Some JSON, and where it starts.
struct JsonText<'a> {
    text: &'a str,
    setting: Setting<'a>,
}

impl<'a> JsonText<'a> {
    /// `members` is `None` if the value is no object.
    fn classify(&self, members: Option<Vec<Member<'a>>>, total: &mut Total) -> Result<JsonContent, ReadError> {
        let is_object = members.is_some();
        let members = members.unwrap_or_default();
        // An empty report has a blank line, which tells it from a log's `{}`.
        if is_object && members.is_empty() && line_breaks(self.text) < 2 {
            return Ok(JsonContent::Empty);
        }
        let numbers: Vec<_> = members.iter().map_while(|member| number(member).ok()).collect();
        let Setting { dialect, plain, .. } = self.setting;
        let is_said_plain = dialect == Some(Dialect::Plain) && plain.is_some() && !members.is_empty();
        if is_object && numbers.len() == members.len() && !is_said_plain {
            let values = || members.iter().map(|member| &*member.key).zip(numbers.iter().copied());
            total.flat.add_json(values(), dialect == Some(Dialect::Llvm) || self.has_llvms_layout(values()));
            return Ok(JsonContent::Report);
        }
        let has = |key| members.iter().any(|member| member.key == key);
        let is_record = SIGN_OF_RECORD.is_match(self.text);
        if is_record && (has("format") || has("statistics")) {
            return self.add_record(members, total).map(|()| JsonContent::Report);
        }
        let alike = members.iter().filter(|member| is_like_statistic(&member.key, member.value.get())).count();
        let bad = members.get(numbers.len()).or(members.first()).filter(|_| alike > 0 && 2 * alike >= members.len());
        let cause = |bad| number(bad).err().unwrap_or("--read-as plain needs a file that holds only the JSON");
        let is_nested = alike == 0 && (is_record || SIGN_OF_REPORT.is_match(self.text));
        let is_lits = has("tests") && self.text.contains("\"code\"");
        Ok(JsonContent::Other(Other {
            plain: plain.map(|merges| self.plain_numbers(merges)),
            unread: is_lits.then_some(LIT).or(is_nested.then_some(NESTED)),
            damage: bad.map(|bad| self.bad_member(self.start_of(bad.value.get()), cause(bad))),
        }))
    }

    /// LLVM puts each member on a line that starts with a tab, and only its timers have fractions.
    fn has_llvms_layout<'k>(&self, mut members: impl Iterator<Item = (&'k str, i128)>) -> bool {
        let Some((indent, _)) = self.text.split_once('"') else { return true };
        indent.contains('\n')
            && indent.ends_with('\t')
            && members.all(|(key, billionths)| !has_fraction(billionths) || key.starts_with("time."))
    }

    fn plain_numbers(&self, merges: &Merges) -> Result<Numbers, NotAReport> {
        plain::json::read(self.text, merges).map_err(|misfit| {
            let cause = format!("not statistics: it is no report, and not plain numbers, since {}", misfit.cause);
            let fault = self.fault(self.start_of(misfit.value), cause).advise("keep only the numbers, as `jq` can");
            NotAReport { fault, is_near: misfit.is_near }
        })
    }

    fn add_record(&self, mut members: Vec<Member<'a>>, total: &mut Total) -> Result<(), ReadError> {
        let refuse = |within: &str, error: Error| {
            let what = if error.is_data() { "cannot read the record" } else { "malformed record" };
            self.fault(self.offset(within, &error), format!("{what}: {}", without_place(&error)))
        };
        let mut take = |key| Some(members.remove(members.iter().position(|member| member.key == key)?).value.get());
        // There may be a million cases, so they are read one at a time, afterwards.
        let cases = take("cases").filter(|cases| *cases != "null");
        let writer = take("writer");
        let mut notes = Notes::default();
        if let Some(text) = take("conditions") {
            notes.conditions = serde_json::from_str(text).map_err(|error| refuse(text, error))?;
        }
        if let Some(text) = take("folders") {
            notes.roots = serde_json::from_str(text).map_err(|error| refuse(text, error))?;
        }
        if let Some(text) = take("whole_runs") {
            notes.whole_runs = serde_json::from_str(text).map_err(|error| refuse(text, error))?;
        }
        if let Some(text) = take("loose_processes") {
            notes.has_loose_processes = serde_json::from_str(text).map_err(|error| refuse(text, error))?;
        }
        let reports = take("reports").map(|text| serde_json::from_str(text).map_err(|error| refuse(text, error)));
        // A newer version would be the cause of any other error.
        members.sort_by_key(|member| member.key != "version");
        let current = Cell::new(self.text);
        let fields = members.iter().inspect(|it| current.set(it.value.get())).map(|it| (&*it.key, it.value));
        let record = Record::deserialize(MapDeserializer::new(fields)).map_err(|error| refuse(current.get(), error))?;
        let origins = record.statistics.iter().map(|(declaration, _)| declaration.origin);
        notes.reports = reports.transpose()?.unwrap_or(ReportCounts::of_one_sort(record.coverage.processes, origins));
        if !record.cases.is_empty() {
            return Err(refuse(current.get(), de::Error::duplicate_field("cases")));
        }
        total
            .add_record(self.setting.place, self.text, record, notes, cases, writer)
            .map_err(|error| refuse(cases.unwrap_or(self.text), error))
    }

    fn bad_member(&self, offset: usize, cause: &str) -> ReadError {
        self.fault(offset, format!("not a statistic in LLVM's JSON: {cause}, at {}", self.around(offset)))
    }

    /// An excerpt from the key before an offset on, since a line may have many members.
    fn around(&self, offset: usize) -> String {
        let before = &self.text.as_bytes()[..offset];
        let key = memchr::memrchr(b':', before).and_then(|colon| memchr::memrchr_iter(b'"', &before[..colon]).nth(1));
        excerpt(&self.text[key.filter(|key| offset - key < 50).unwrap_or(self.row(offset).start)..self.row(offset).end])
    }

    fn fault(&self, offset: usize, cause: String) -> ReadError {
        ReadError::at(self.setting.place.line + line_breaks(&self.text.as_bytes()[..offset]), cause)
    }

    fn start_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// The offset in the whole text of an error from parsing `part`.
    fn offset(&self, part: &str, error: &Error) -> usize {
        let start: usize = part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let read = &part.as_bytes()[..part.len().min(start + error.column())];
        // A bad value is reported after the punctuation that follows it.
        self.start_of(part) + read.iter().rposition(|byte| !error.is_data() || !b"}], \t\n".contains(byte)).unwrap_or(0)
    }

    /// The line around an offset.
    fn row(&self, offset: usize) -> Range<usize> {
        let start = memchr::memrchr(b'\n', &self.text.as_bytes()[..offset]).map_or(0, |end| end + 1);
        start..self.text[start..].find('\n').map_or(self.text.len(), |length| start + length)
    }
}

/// A member of LLVM's JSON, in billionths.
#[inline]
fn number(Member { key, value }: &Member<'_>) -> Result<i128, &'static str> {
    memchr::memchr(b'.', key.as_bytes()).ok_or("a key must be `group.name`")?;
    billionths(value.get()).ok_or("expected a number below 10^21")
}

pub fn is_part_of_report(text: &str) -> bool {
    SIGN_OF_REPORT.is_match(text) || SIGN_OF_RECORD.is_match(text)
}

fn is_like_statistic(key: &str, value: &str) -> bool {
    let digits = value.trim_start_matches([' ', '"', '-']).split([',', '"']).next();
    key.contains('.') && digits.is_some_and(|it| it.parse::<f64>().is_ok())
}

fn without_place(error: &Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into()
}
