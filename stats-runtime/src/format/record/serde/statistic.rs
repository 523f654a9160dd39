//! Turns one line of a record back into a statistic.

use alloc::borrow::Cow;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec;
use alloc::vec::Vec;

use super::field::{Field, Result};
use crate::data::declaration::{Better, Unit};
use crate::data::json::Json;
use crate::data::snapshot::{Declaration, Direction, Origin};
use crate::data::value::{Bucket, Counts, Decimal, Distribution, Fraction, Level, Timing, Unknown, Value};

/// Defines `Line`, from each field's key in the record.
macro_rules! line {
    ($($field:ident = $key:literal),*) => {
        /// The fields of one statistic. They have fixed places, so that reading them allocates nothing.
        #[derive(Default)]
        pub struct Line<'a> {
            $($field: Option<Json<'a>>,)*
        }

        impl<'a> Line<'a> {
            /// Where a key's value goes: `None` for a key of a later version.
            #[inline]
            pub fn place(&mut self, key: &str) -> Option<&mut Option<Json<'a>>> {
                match key {
                    $($key => Some(&mut self.$field),)*
                    _ => None,
                }
            }

            $(
                #[inline]
                fn $field(&self) -> Field<'_, 'a> {
                    Field { name: $key, json: self.$field.as_ref() }
                }
            )*
        }
    };
}

line!(
    group = "group",
    name = "name",
    kind = "kind",
    value = "value",
    description = "description",
    better = "better",
    noisy = "noisy",
    noisy_total = "noisy_total",
    unit = "unit",
    crate_name = "crate",
    file = "file",
    line = "line",
    origin = "origin"
);

impl<'a> Line<'a> {
    #[inline]
    pub fn statistic(&self) -> Result<(Declaration<'a>, Value)> {
        let group = self.group().text()?;
        let name = self.name().text()?;
        let read = || {
            let value = value(self.kind().text()?, self.value())?;
            Ok((self.declaration(group, name, &value)?, value))
        };
        read().map_err(|cause: String| format!("in `{}.{}`, {cause}", group.escape_debug(), name.escape_debug()))
    }

    #[inline]
    fn declaration(&self, group: &Cow<'a, str>, name: &Cow<'a, str>, value: &Value) -> Result<Declaration<'a>> {
        Ok(Declaration {
            group: group.clone(),
            name: name.clone(),
            description: self.description().optional(Field::text)?.unwrap_or(name).clone(),
            direction: match self.better().word()? {
                None => Direction::Unstated,
                Some("higher") => Direction::Stated(Better::Higher),
                Some("lower") => Direction::Stated(Better::Lower),
                Some("conflict") => Direction::Conflict,
                Some(_) => return self.better().expected("\"higher\", \"lower\" or null"),
            },
            noisy: self.noisy().is_set()? && (!value.has_overflowed_keys() || self.noisy_total().is_set()?),
            // A unit only affects how a number is shown, so one from a later version is no reason to refuse.
            unit: match self.unit().word()? {
                Some("bytes") => Unit::Bytes,
                Some("nanoseconds") => Unit::Nanoseconds,
                _ => Unit::Count,
            },
            crate_name: self.crate_name().optional(Field::text)?.cloned().unwrap_or_default(),
            file: self.file().optional(Field::text)?.cloned().unwrap_or_default(),
            line: self.line().optional(Field::integer)?.unwrap_or(0),
            origin: match self.origin().word() {
                Ok(Some("llvm-json")) => Origin::LlvmJson,
                Ok(Some("llvm-text")) => Origin::LlvmText,
                Ok(Some("plain")) => Origin::Plain,
                Ok(Some("dotted-json")) => Origin::DottedJson,
                _ => Origin::Declared,
            },
        })
    }
}

#[inline]
pub fn value(kind: &str, value: Field<'_, '_>) -> Result<Value> {
    let sum = |key| value.get(key)?.integer::<u64>();
    Ok(match kind {
        "counter" => Value::Counter(value.integer()?),
        "max" => Value::Max(value.nullable(Field::integer)?),
        "min" => Value::Min(value.nullable(Field::integer)?),
        "gauge" => Value::Gauge(Level {
            current: value.get("level")?.integer()?,
            peak: value.get("peak")?.nullable(Field::integer)?,
        }),
        "ratio" => Value::Ratio(Fraction { part: sum("part")?, whole: sum("whole")? }),
        "histogram" => Value::Histogram(distribution(value)?),
        "timer" => Value::Timer(Timing { calls: sum("calls")?, total_ns: sum("total_ns")?, self_ns: sum("self_ns")? }),
        "keyed" => Value::Keyed(counts(value)?),
        "decimal" => match Decimal::parse(value.text()?).filter(|_| value.text().is_ok_and(|it| has_few_places(it))) {
            Some(decimal) => Value::Decimal(decimal),
            None => return value.expected("digits with a point, and up to nine after it"),
        },
        _ => {
            Value::Unknown(Unknown { kind: kind.into(), values: vec![value.json.map_or(Json::Null, Json::to_static)] })
        }
    })
}

fn has_few_places(decimal: &str) -> bool {
    decimal.split_once('.').is_some_and(|(_, fraction)| fraction.len() <= 9 && !fraction.contains(['e', 'E']))
}

fn distribution(value: Field<'_, '_>) -> Result<Distribution> {
    let mut buckets: Vec<Bucket> = Vec::new();
    for item in value.get("buckets")?.items()? {
        let [low, high, count] = item.items()?.collect::<Vec<_>>()[..] else {
            return item.expected("`[low, high, count]`");
        };
        let bucket = Bucket { low: low.integer()?, high: high.integer()?, count: count.integer()? };
        if bucket.low > bucket.high
            || buckets.last().is_some_and(|last| (last.low, last.high) >= (bucket.low, bucket.high))
        {
            return item.expected("in rising order");
        }
        buckets.extend((bucket.count != 0).then_some(bucket));
    }
    let distribution = Distribution {
        sum: value.get("sum")?.integer()?,
        min: value.get("min")?.nullable(Field::integer)?,
        max: value.get("max")?.nullable(Field::integer)?,
        buckets,
    };
    let count = value.get("count")?;
    if count.integer::<u64>()? != distribution.count() {
        return count.expected(&format!("{}, as in the buckets", distribution.count()));
    }
    Ok(distribution)
}

fn counts(value: Field<'_, '_>) -> Result<Counts> {
    let count = |(key, json): &(Cow<'_, str>, _)| Ok((key.to_string().into(), Field::new(key, json).integer()?));
    let keys = value.get("keys")?.fields()?.iter().map(count).collect::<Result<_>>()?;
    let counts = Counts::new(keys, value.get("overflow")?.integer()?);
    if let Some(((key, _), _)) = counts.iter().zip(counts.iter().skip(1)).find(|((a, _), (b, _))| a == b) {
        return Err(format!("the key `{}` appears twice", key.escape_debug()));
    }
    Ok(counts)
}
