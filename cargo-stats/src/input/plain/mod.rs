//! Numbers from a program that does not use the library, as JSON or CSV.

pub mod csv;
pub mod json;

use stats_runtime::value::Value;

use super::baseline::split_key;
use super::flat::billionths;
use crate::dataset::{Decimal, Declaration, Origin};

/// In billionths, or else what is wrong with it.
fn number(text: &str) -> Result<i128, &'static str> {
    match billionths(text).ok_or("no number")? {
        0 if text.parse() != Ok(0.0) => Err("below a billionth; write it in a smaller unit"),
        number => Ok(number),
    }
}

/// Whole numbers are decimals too, so that a key has one kind in every file.
fn entry(key: &str, unit: Option<&str>, billionths: i128) -> (Declaration<'static>, Value) {
    let (group, name) = split_key(key, Origin::Plain);
    let [group, name, description] = [group, name, unit.unwrap_or(name)].map(|text| text.to_owned().into());
    let declaration = Declaration { group, name, description, origin: Origin::Plain, ..Declaration::default() };
    (declaration, Value::Decimal(Decimal(billionths)))
}
