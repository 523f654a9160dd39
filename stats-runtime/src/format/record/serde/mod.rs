//! Reads a record, and writes one in any of serde's formats.
//!
//! A record may be large, so it is read one statistic or case at a time: first as `Json`, since `kind` may come
//! after `value`, and then through a `Field`, which words the errors.

mod cases;
mod field;
mod json;
mod statistic;

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

pub use self::cases::CaseKeys;
use self::field::Field;
use self::json::AnyKey;
use self::statistic::Line;
use super::{FORMAT, VERSION, header, optional_fields, statistic_lines, written};
use crate::data::json::Json;
use crate::data::snapshot::{Case, CaseValue, Coverage, Declaration, Snapshot};
use crate::data::sort_by;
use crate::data::value::Value;

/// In the schema of [`Format::Record`](crate::Format::Record).
impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let statistics = ("statistics", Json::Array(statistic_lines(self).collect()));
        let cases = self.cases.iter().map(|case| case_line(self, case));
        let cases = (!self.cases.is_empty()).then(|| ("cases", Json::Array(cases.collect())));
        Json::object(header(self, !self.cases.is_empty()).chain([statistics]).chain(cases)).serialize(serializer)
    }
}

fn case_line<'a>(snapshot: &Snapshot, case: &'a Case) -> Json<'a> {
    let mut members: Vec<(Cow<'_, str>, _)> = Vec::new();
    for (position, value) in &case.values {
        let values = match value {
            CaseValue::Count(count) => alloc::vec![Json::integer(*count)],
            CaseValue::Other(value) => written(value),
        };
        members.extend(values.into_iter().map(|value| (snapshot.at(*position).key().into(), value)));
    }
    sort_by(&mut members, |a, b| a.0.cmp(&b.0));
    let path = Json::Array(case.path.iter().map(|name| Json::text(name)).collect());
    let undeclared = case.undeclared.iter().map(|position| Json::Text(snapshot.at(*position).key().into()));
    let undeclared = (!case.undeclared.is_empty()).then(|| ("undeclared", Json::Array(undeclared.collect())));
    let fields = [("path", path), ("values", Json::Object(members))];
    Json::object(fields.into_iter().chain(undeclared).chain(optional_fields(case)))
}

/// From the schema of [`Format::Record`](crate::Format::Record), in a format that describes itself, as JSON does.
impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Record { coverage, marks_inputs, statistics, cases } = Record::deserialize(deserializer)?;
        let entries = statistics.iter().map(|(declaration, value)| (declaration.to_static(), value.clone()));
        let mut snapshot = Self::from_entries(entries.collect());
        snapshot.coverage = Coverage { has_unmarked_cases: !cases.is_empty() && !marks_inputs, ..coverage };
        if !cases.is_empty() {
            let keys = CaseKeys::new(&statistics);
            let position =
                |(it, value): &(Declaration<'_>, Value)| snapshot.position(&it.group, &it.name, value.kind());
            let positions: Vec<_> = statistics.iter().map(position).collect();
            for written in &cases {
                let mut case = keys.read(written).map_err(de::Error::custom)?;
                case.move_to(&positions);
                snapshot.cases.push(case);
            }
            Case::merge_all(&mut snapshot.cases);
        }
        Ok(snapshot)
    }
}

/// A record as it is written: unsorted, and with its text borrowed.
#[doc(hidden)]
pub struct Record<'a> {
    pub coverage: Coverage,
    /// Whether its cases say which of them are inputs.
    pub marks_inputs: bool,
    pub statistics: Vec<(Declaration<'a>, Value)>,
    pub cases: Vec<Json<'a>>,
}

impl<'de> Deserialize<'de> for Record<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(AnyRecord)
    }
}

/// Reads the `value` of a statistic of this kind.
#[doc(hidden)]
#[inline]
pub fn read_value(kind: &str, value: &Json<'_>) -> Option<Value> {
    statistic::value(kind, Field::new("value", value)).ok()
}

struct AnyRecord;

impl<'de> Visitor<'de> for AnyRecord {
    type Value = Record<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a statistics record")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut coverage = Coverage::default();
        let mut has_format = false;
        let mut has_version = false;
        let mut marks_inputs = false;
        let mut processes = None;
        let mut is_complete = None;
        let mut lines = None;
        let mut cases = None;
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                "format" => has_format = field(&mut map, &key, check_format)?,
                "version" => has_version = field(&mut map, &key, check_version)?,
                "processes" => processes = Some(field(&mut map, &key, |field| field.integer())?),
                "scopes" => coverage.scopes = field(&mut map, &key, |it| it.optional(Field::integer))?.unwrap_or(0),
                "lost" => coverage.lost = field(&mut map, &key, |field| field.optional(Field::integer))?,
                "unfinished" => coverage.unfinished = field(&mut map, &key, |field| field.integer())?,
                "dropped" => coverage.has_dropped = field(&mut map, &key, |field| field.bool())?,
                "dropped_cases" => coverage.has_dropped_cases = field(&mut map, &key, |field| field.bool())?,
                "marks_inputs" => marks_inputs = field(&mut map, &key, |field| field.bool())?,
                "complete" => is_complete = Some(field(&mut map, &key, |field| field.bool())?),
                "cases" if cases.is_some() => return Err(de::Error::duplicate_field("cases")),
                "cases" => cases = map.next_value()?,
                "statistics" if lines.is_some() => return Err(de::Error::duplicate_field("statistics")),
                "statistics" => lines = Some(map.next_value_seed(AnyLines { has_version })?),
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        let missing = <A::Error as de::Error>::missing_field;
        has_format.then_some(()).ok_or_else(|| missing("format"))?;
        has_version.then_some(()).ok_or_else(|| missing("version"))?;
        let statistics = lines.ok_or_else(|| missing("statistics"))?.map_err(de::Error::custom)?;
        coverage.processes = processes.ok_or_else(|| missing("processes"))?;
        coverage.is_complete = is_complete.ok_or_else(|| missing("complete"))?;
        Ok(Record { coverage, marks_inputs, statistics, cases: cases.unwrap_or_default() })
    }
}

fn field<'de, A: MapAccess<'de>, T>(
    map: &mut A,
    name: &str,
    read: impl FnOnce(Field<'_, '_>) -> Result<T, String>,
) -> Result<T, A::Error> {
    read(Field::new(name, &map.next_value()?)).map_err(de::Error::custom)
}

fn check_format(field: Field<'_, '_>) -> Result<bool, String> {
    (field.json == Some(&Json::text(FORMAT))).then_some(true).ok_or_else(|| format!("`format` is not \"{FORMAT}\""))
}

fn check_version(field: Field<'_, '_>) -> Result<bool, String> {
    match field.integer::<u64>()? {
        0 => Err("there is no record version 0".into()),
        1..=VERSION => Ok(true),
        version => Err(format!(
            "this record has version {version}, and this release reads up to version {VERSION}: upgrade to read it"
        )),
    }
}

/// Reads `statistics`. An error is raised at once, so that it has a place in the file. But if the version is still to
/// come, the error is held back, since a newer version would be the real cause.
struct AnyLines {
    has_version: bool,
}

impl<'de> DeserializeSeed<'de> for AnyLines {
    type Value = Result<Vec<(Declaration<'de>, Value)>, String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for AnyLines {
    type Value = Result<Vec<(Declaration<'de>, Value)>, String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of statistics")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut lines: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(line) = lines.next_element_seed(AnyLine)? {
            match line {
                Ok(entry) => entries.push(entry),
                Err(cause) if self.has_version => return Err(de::Error::custom(cause)),
                Err(cause) => {
                    while lines.next_element::<IgnoredAny>()?.is_some() {}
                    return Ok(Err(cause));
                }
            }
        }
        Ok(Ok(entries))
    }
}

struct AnyLine;

impl<'de> DeserializeSeed<'de> for AnyLine {
    type Value = Result<(Declaration<'de>, Value), String>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for AnyLine {
    type Value = Result<(Declaration<'de>, Value), String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object in `statistics`")
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let mut line = Line::default();
        while let Some(key) = fields.next_key_seed(AnyKey)? {
            match line.place(&key) {
                Some(place @ None) => *place = Some(fields.next_value()?),
                _ => drop(fields.next_value::<IgnoredAny>()?),
            }
        }
        Ok(line.statistic())
    }
}
