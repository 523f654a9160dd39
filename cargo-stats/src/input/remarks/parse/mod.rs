//! One record as a remark.

mod path;
mod regular;
#[cfg(test)]
mod tests;
mod yaml;

use std::mem;

use super::split::Record;
use crate::dataset::remark::Remark;
use crate::input::fault::Fault;

pub fn remark(record: &Record) -> Result<Remark<'_>, Fault> {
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
