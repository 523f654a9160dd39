//! Just enough JSON to write records without a dependency, and to keep the values of unknown kinds.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::text::is_unprintable;

/// A JSON value. It displays on one line.
#[derive(Clone, Debug, PartialEq)]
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
}

impl fmt::Display for Json<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = |index| if index == 0 { "" } else { ", " };
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            // Most parsers would round a number that needs more than 64 bits, so it is a string.
            Self::Integer(number) if *number < i64::MIN.into() || *number > u64::MAX.into() => {
                write!(f, "\"{number}\"")
            }
            Self::Integer(number) => write!(f, "{number}"),
            #[cfg(feature = "serde")]
            Self::Float(number) if number.is_finite() => write!(f, "{number:?}"),
            #[cfg(feature = "serde")]
            Self::Float(_) => f.write_str("null"),
            Self::Array(items) => {
                f.write_char('[')?;
                items.iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", separator(index)))?;
                f.write_char(']')
            }
            Self::Text(text) => Quoted(text).fmt(f),
            Self::Object(fields) => {
                f.write_char('{')?;
                for (index, (key, value)) in fields.iter().enumerate() {
                    write!(f, "{}{}: {value}", separator(index), Quoted(key))?;
                }
                f.write_char('}')
            }
        }
    }
}

/// Displays as a JSON string.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", Escaped(self.0))
    }
}

/// Displays as the inside of a JSON string.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\') {
            return f.write_str(self.0);
        }
        for character in self.0.chars() {
            match character {
                '"' | '\\' => write!(f, "\\{character}")?,
                '\n' => f.write_str("\\n")?,
                '\r' => f.write_str("\\r")?,
                '\t' => f.write_str("\\t")?,
                _ if is_unprintable(character) => write!(f, "\\u{:04x}", u32::from(character))?,
                _ => f.write_char(character)?,
            }
        }
        Ok(())
    }
}
