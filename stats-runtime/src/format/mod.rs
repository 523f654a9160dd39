//! Snapshots and remarks as text.

#[cfg(feature = "std")]
pub mod exchange;
mod llvm;
pub(crate) mod record;
#[cfg(feature = "std")]
mod yaml;

use alloc::string::{String, ToString};
use core::fmt;

pub(crate) use crate::data::json;
use crate::data::snapshot::Snapshot;
#[cfg(feature = "std")]
pub(crate) use yaml::Yaml;

/// What a build without statistics says in place of a report.
pub(crate) const DISABLED: &str =
    "Statistics are disabled. Build with the `enable-stats` feature of stats-runtime, or with `--cfg enable_stats`.\n";

/// A way to write a [`Snapshot`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// The table of LLVM's `-stats`.
    #[default]
    Text,
    /// The flat object of LLVM's `-stats-json`.
    Json,
    /// This library's own JSON. It has every declared statistic, and is the only format that merges without loss.
    Record,
}

impl Snapshot {
    /// Writes the snapshot in a format.
    #[cfg_attr(not(feature = "_live"), inline)]
    #[must_use]
    pub fn render(&self, format: Format) -> String {
        Rendering::new(self, format, &|_| true).to_string()
    }
}

/// The text report. When statistics are off, it is one line that says so.
impl fmt::Display for Snapshot {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Rendering::new(self, Format::Text, &|_| true).fmt(f)
    }
}

/// A snapshot on its way to being written.
pub(crate) enum Rendering<'a> {
    Disabled,
    Text(llvm::Rows<'a>),
    Json(llvm::Rows<'a>),
    Record(&'a Snapshot),
}

impl<'a> Rendering<'a> {
    /// `keep` selects the rows of LLVM's formats, by flat key. A record has every statistic regardless.
    #[cfg_attr(not(feature = "_live"), inline)]
    pub fn new(snapshot: &'a Snapshot, format: Format, keep: &dyn Fn(&str) -> bool) -> Self {
        match format {
            Format::Text if snapshot.disabled => Self::Disabled,
            Format::Text => Self::Text(llvm::Rows::new(snapshot, keep)),
            Format::Json => Self::Json(llvm::Rows::new(snapshot, keep)),
            Format::Record => Self::Record(snapshot),
        }
    }
}

impl fmt::Display for Rendering<'_> {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Disabled => f.write_str(DISABLED),
            Self::Text(rows) => rows.write_text(f),
            Self::Json(rows) => rows.write_json(f),
            Self::Record(snapshot) => record::write(snapshot, None, &mut snapshot.cases.iter().cloned(), f),
        }
    }
}
