//! Numbers from a program that does not use the library, as JSON or CSV.

pub mod csv;
pub mod json;

use stats_runtime::value::Value;

use super::baseline::split_key;
use crate::dataset::{Decimal, Declaration, Origin};

/// Whole numbers are decimals too, so that a key has one kind in every file.
fn entry(key: &str, unit: Option<&str>, billionths: i128) -> (Declaration<'static>, Value) {
    let (group, name) = split_key(key, Origin::Plain);
    let [group, name, description] = [group, name, unit.unwrap_or(name)].map(|text| text.to_owned().into());
    let declaration = Declaration { group, name, description, origin: Origin::Plain, ..Declaration::default() };
    (declaration, Value::Decimal(Decimal(billionths)))
}
