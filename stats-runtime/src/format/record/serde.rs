//! `Snapshot` as serde's data model, in the record's schema.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use super::read::{self, Field};
use super::{FORMAT, VERSION, header, lines};
use crate::snapshot::{Declaration, Snapshot};
use crate::value::{Json, Value};

/// In the schema of [`Format::Record`](crate::Format::Record).
impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let statistics = ("statistics", Json::Array(lines(self).collect()));
        Json::object(header(self).into_iter().chain([statistics])).serialize(serializer)
    }
}

/// From the schema of [`Format::Record`](crate::Format::Record), in a format that describes itself, as JSON does.
impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Record)
    }
}

struct Record;

impl<'de> Visitor<'de> for Record {
    type Value = Snapshot;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a statistics record")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Snapshot, A::Error> {
        let (mut has_format, mut has_version) = (false, false);
        let (mut processes, mut complete, mut entries) = (None, None, None);
        while let Some(key) = map.next_key::<String>()? {
            match &*key {
                "format" => has_format = field(&mut map, &key, check_format)?,
                "version" => has_version = field(&mut map, &key, check_version)?,
                "processes" => processes = Some(field(&mut map, &key, |field| field.integer())?),
                "complete" => complete = Some(field(&mut map, &key, |field| field.bool())?),
                "statistics" if entries.is_some() => return Err(de::Error::duplicate_field("statistics")),
                "statistics" => entries = Some(map.next_value_seed(Statistics { has_version })?),
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        let missing = <A::Error as de::Error>::missing_field;
        has_format.then_some(()).ok_or_else(|| missing("format"))?;
        has_version.then_some(()).ok_or_else(|| missing("version"))?;
        let entries = entries.ok_or_else(|| missing("statistics"))?.map_err(de::Error::custom)?;
        let mut snapshot = Snapshot::from_entries(entries);
        snapshot.processes = processes.ok_or_else(|| missing("processes"))?;
        snapshot.complete = complete.ok_or_else(|| missing("complete"))?;
        Ok(snapshot)
    }
}

fn field<'de, A: MapAccess<'de>, T>(
    map: &mut A,
    name: &str,
    read: impl FnOnce(Field<'_>) -> Result<T, String>,
) -> Result<T, A::Error> {
    read(Field { name, json: Some(&map.next_value()?) }).map_err(de::Error::custom)
}

fn check_format(field: Field<'_>) -> Result<bool, String> {
    (field.json == Some(&Json::text(FORMAT))).then_some(true).ok_or_else(|| format!("`format` is not \"{FORMAT}\""))
}

fn check_version(field: Field<'_>) -> Result<bool, String> {
    match field.integer::<u64>()? {
        0 => Err("there is no record version 0".into()),
        1..=VERSION => Ok(true),
        version => Err(format!(
            "this record has version {version}, and this release reads up to version {VERSION}: upgrade to read it"
        )),
    }
}

/// An error is raised at once, so that it has a position. Only if the version is still to come is it held back,
/// since a newer version would be the real cause.
struct Statistics {
    has_version: bool,
}

impl<'de> DeserializeSeed<'de> for Statistics {
    type Value = Result<Vec<(Declaration, Value)>, String>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de> Visitor<'de> for Statistics {
    type Value = Result<Vec<(Declaration, Value)>, String>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of statistics")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut lines: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(line) = lines.next_element()? {
            match read::statistic(&line) {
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

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(value) => serializer.serialize_bool(*value),
            Self::Integer(integer) => match (u64::try_from(*integer), i64::try_from(*integer)) {
                (Ok(unsigned), _) => serializer.serialize_u64(unsigned),
                (_, Ok(signed)) => serializer.serialize_i64(signed),
                _ => serializer.serialize_str(&integer.to_string()),
            },
            Self::Float(float) => serializer.serialize_f64(*float),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Array(items) => serializer.collect_seq(items),
            Self::Object(fields) => serializer.collect_map(fields.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl<'de> Deserialize<'de> for Json<'static> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyJson)
    }
}

struct AnyJson;

impl<'de> Visitor<'de> for AnyJson {
    type Value = Json<'static>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Json::Null)
    }

    fn visit_none<E>(self) -> Result<Self::Value, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self::Value, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, integer: i64) -> Result<Self::Value, E> {
        Ok(Json::integer(integer))
    }

    fn visit_u64<E>(self, integer: u64) -> Result<Self::Value, E> {
        Ok(Json::integer(integer))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Self::Value, E> {
        Ok(Json::Float(float))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Json::Text(String::from(text).into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Json::Array)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        core::iter::from_fn(|| fields.next_entry().transpose()).collect::<Result<_, _>>().map(Json::Object)
    }
}
