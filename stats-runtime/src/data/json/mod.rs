//! Just enough JSON to write records without a dependency, and to keep the values of unknown kinds.

mod writer;

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt;

pub use writer::{JsonWriter, write_digits};

/// A JSON value. It displays on one line.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub enum Json<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    /// Only a record that was read has one. Writing floats would add 25 KB to every program.
    #[cfg(feature = "serde")]
    Float(f64),
    Text(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    pub fn object(fields: impl IntoIterator<Item = (&'a str, Json<'a>)>) -> Self {
        Self::Object(fields.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn integer(number: impl Into<i128>) -> Self {
        Self::Integer(number.into())
    }

    pub fn optional(number: Option<impl Into<i128>>) -> Self {
        number.map_or(Self::Null, Self::integer)
    }

    #[inline]
    pub fn text(text: &'a str) -> Self {
        Self::Text(text.into())
    }

    #[inline]
    pub fn to_static(&self) -> Json<'static> {
        let own = |text: &Cow<'_, str>| Cow::Owned((**text).into());
        match self {
            Self::Null => Json::Null,
            Self::Bool(value) => Json::Bool(*value),
            Self::Integer(number) => Json::Integer(*number),
            #[cfg(feature = "serde")]
            Self::Float(number) => Json::Float(*number),
            Self::Text(text) => Json::Text(own(text)),
            Self::Array(items) => Json::Array(items.iter().map(Self::to_static).collect()),
            Self::Object(fields) => Json::Object(fields.iter().map(|(key, it)| (own(key), it.to_static())).collect()),
        }
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    pub(crate) fn write(&self, json: &mut JsonWriter<'_>) {
        match self {
            Self::Null => json.raw("null"),
            Self::Bool(value) => json.raw(value),
            Self::Integer(number) => json.integer(*number),
            #[cfg(feature = "serde")]
            Self::Float(number) if number.is_finite() => json.raw(format_args!("{number:?}")),
            #[cfg(feature = "serde")]
            Self::Float(_) => json.raw("null"),
            Self::Text(text) => _ = json.str(text),
            Self::Array(items) => json.array(|json| items.iter().for_each(|item| item.write(json))),
            Self::Object(fields) => {
                json.object(|json| fields.iter().for_each(|(key, it)| it.write(json.str(key).colon())))
            }
        }
    }
}

impl fmt::Display for Json<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = JsonWriter::new(f);
        self.write(&mut json);
        json.finish()
    }
}
