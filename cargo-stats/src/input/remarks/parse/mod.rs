//! One record as a remark.

mod path;
mod regular;
#[cfg(test)]
mod tests;
mod yaml;

use std::mem;

use super::split::YamlDocument;
use crate::dataset::remark::ParsedRemark;
use crate::input::fault::ReadError;

pub fn remark(record: &YamlDocument) -> Result<ParsedRemark<'_>, ReadError> {
    let mut remark = regular::remark(record).map_or_else(|| yaml::remark(record), Ok)?;
    // Clang names no pass in a remark that is to be printed whatever the filter.
    if remark.pass.is_empty() {
        remark.pass = "<unknown>".into();
    }
    if let Some(location) = &mut remark.location {
        location.file = path::normalize(mem::take(&mut location.file));
    }
    Ok(remark)
}
