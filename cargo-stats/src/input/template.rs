//! A fast path for reading records. Those of one program differ only in their values. So the first becomes a template,
//! and in the others only the values are parsed.

use serde::Deserialize;
use serde_json::value::RawValue;
use stats_runtime::value::Value;

use super::prefix::first;
use crate::dataset::{Coverage, Declaration, Json, Record, kind, read_value};

/// Past these, records are read in full.
const MAX_TEMPLATES: usize = 32;
const MAX_BYTES: usize = 8 << 20;

#[derive(Default)]
pub struct Templates {
    /// The last that fitted comes first.
    known: Vec<RecordTemplate>,
    bytes: usize,
}

/// A record with its values cut out.
pub struct RecordTemplate {
    pub coverage: Coverage,
    pub gaps: Vec<Placeholder>,
    end: String,
}

pub struct Placeholder {
    /// The text since the last gap.
    before: String,
    kind: String,
    pub declaration: Declaration<'static>,
}

#[derive(Deserialize)]
struct RawStatistics<'a> {
    #[serde(borrow)]
    statistics: Vec<RawStatistic<'a>>,
}

#[derive(Deserialize)]
struct RawStatistic<'a> {
    #[serde(borrow)]
    value: &'a RawValue,
}

impl Templates {
    /// Makes a template from a record's text. `record` is the result of parsing all of that text.
    pub fn learn(&mut self, text: &str, record: &Record<'_>) {
        let has_room = self.known.len() < MAX_TEMPLATES && self.bytes + text.len() <= MAX_BYTES;
        if !has_room || !record.statistics.iter().all(|(_, value)| is_ordinary(value)) {
            return;
        }
        let Ok(RawStatistics { statistics }) = serde_json::from_str(text) else { return };
        let mut start = 0;
        let gaps = statistics.iter().zip(&record.statistics).map(|(line, (declaration, value))| {
            let at = line.value.get().as_ptr().addr() - text.as_ptr().addr();
            let before = text[std::mem::replace(&mut start, at + line.value.get().len())..at].into();
            Placeholder { before, kind: kind(value).into(), declaration: declaration.to_static() }
        });
        self.known
            .insert(0, RecordTemplate { coverage: record.coverage, gaps: gaps.collect(), end: text[start..].into() });
        self.bytes += text.len();
    }

    /// If `text` starts with a record like one before: its template, a value for each gap, and its length.
    pub fn read(&mut self, text: &str) -> Option<(&RecordTemplate, Vec<Value>, usize)> {
        let (index, (values, length)) =
            self.known.iter().enumerate().find_map(|(at, it)| Some((at, it.fill(text)?)))?;
        self.known[..=index].rotate_right(1);
        Some((&self.known[0], values, length))
    }
}

impl RecordTemplate {
    fn fill(&self, text: &str) -> Option<(Vec<Value>, usize)> {
        let mut rest = text;
        let mut values = Vec::new();
        for gap in &self.gaps {
            rest = rest.strip_prefix(&gap.before)?;
            let (written, length) = first::<Json<'_>>(rest).ok()?;
            values.push(read_value(&gap.kind, &written).filter(is_ordinary)?);
            rest = &rest[length..];
        }
        Some((values, text.len() - rest.strip_prefix(&self.end)?.len()))
    }
}

/// Whether a template can hold this value. It cannot if keys overflowed, since that changes the meaning of the
/// declaration.
fn is_ordinary(value: &Value) -> bool {
    !matches!(value, Value::Keyed(counts) if counts.overflow() != 0)
}
