//! What the summary is told about a comparison, beside its account.

use std::path::Path;

use super::remedy::Remedy;
use crate::gate::Policy;
use crate::gate::pairing::Sides;
use crate::render::Format;
use crate::view::filter::Filter;

pub struct Report<'a> {
    pub role: Role,
    pub policy: &'a Policy,
    pub remedy: &'a Remedy,
    pub format: Format,
    pub is_full: bool,
    pub filter: Filter<'a>,
    pub has_selection: bool,
    /// The folders with the base's and the new side's remarks.
    pub remarks: Option<Sides<&'a Path>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// It alone gives the verdict.
    #[default]
    OnlyGate,
    /// It is one of the comparisons of `cargo stats check`.
    Workload,
    /// It is of two versions of a baseline, and gives no verdict. What would fail it is what the change has saved.
    Saved,
}

impl Report<'_> {
    /// How many of a list to name.
    pub(super) fn most(&self, usual: usize) -> usize {
        if self.is_full || self.format == Format::Html { usize::MAX } else { usual }
    }
}
