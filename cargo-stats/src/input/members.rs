//! LLVM's JSON: an object of `"group.name": number`.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::number;
use super::prefix::first;
use crate::dataset::Decimal;

/// In billionths. A key may be repeated.
pub type Members<'a> = Vec<(Cow<'a, str>, i128)>;

/// A way to read a number.
pub trait ToBillionths {
    fn billionths(self) -> Option<i128>;
}

/// Most reports have only counts.
impl ToBillionths for u64 {
    fn billionths(self) -> Option<i128> {
        Some(i128::from(self) * Decimal::ONE)
    }
}

/// As text, since a float would not be exact.
impl ToBillionths for &RawValue {
    fn billionths(self) -> Option<i128> {
        number::billionths(self.get())
    }
}

/// The report that `text` starts with, and its length.
pub fn members<'a, A: ToBillionths + Deserialize<'a>>(text: &'a str) -> serde_json::Result<(Members<'a>, usize)> {
    first::<Report<'a, A>>(text).map(|(report, length)| (report.0, length))
}

struct Report<'a, A>(Members<'a>, PhantomData<A>);

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de, A: ToBillionths + Deserialize<'de>> Deserialize<'de> for Report<'de, A> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new(), PhantomData))
    }
}

impl<'de, A: ToBillionths + Deserialize<'de>> Visitor<'de> for Report<'de, A> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut members: M) -> Result<Self, M::Error> {
        while let Some(Key(key)) = members.next_key()? {
            if memchr::memchr(b'.', key.as_bytes()).is_none() {
                return Err(de::Error::custom("a key must be `group.name`"));
            }
            let number = members.next_value::<A>()?.billionths();
            self.0.push((key, number.ok_or_else(|| de::Error::custom("expected a number below 10^21"))?));
        }
        Ok(self)
    }
}
