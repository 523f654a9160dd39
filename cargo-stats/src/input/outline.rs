//! The first look at any JSON, which checks its syntax and finds the members of an object.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// `None` if the value is no object. A key may be repeated.
pub struct Outline<'a>(pub Option<Vec<Member<'a>>>);

pub struct Member<'a> {
    pub key: Cow<'a, str>,
    /// As text, since a float would not be exact.
    pub value: &'a RawValue,
}

/// The value that `text` starts with, and its length.
pub fn outline(text: &str) -> serde_json::Result<(Outline<'_>, usize)> {
    if text.starts_with('{') {
        super::prefix::first(text)
    } else {
        super::prefix::first(text).map(|(IgnoredAny, length)| (Outline(None), length))
    }
}

impl<'de> Deserialize<'de> for Outline<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(None))
    }
}

impl<'de> Visitor<'de> for Outline<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self, M::Error> {
        #[derive(serde::Deserialize)]
        struct MemberKey<'a>(#[serde(borrow)] Cow<'a, str>);

        let mut members = Vec::new();
        while let Some((MemberKey(key), value)) = map.next_entry()? {
            members.push(Member { key, value });
        }
        Ok(Self(Some(members)))
    }
}
