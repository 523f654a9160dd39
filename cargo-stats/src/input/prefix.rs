//! JSON that other text may follow.

use serde::de::{self, Deserialize};
use serde_json::Error;

/// The value that `text` starts with, and its length.
pub fn first<'a, T: Deserialize<'a>>(text: &'a str) -> Result<(T, usize), Error> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next().unwrap_or_else(|| Err(de::Error::custom("no value")))?;
    Ok((value, values.byte_offset()))
}
