//! What the summary is told about a comparison, apart from its assessment.

use std::path::Path;

use crate::gate::Policy;
use crate::gate::pairing::Sides;
use crate::render::PageFormat;
use crate::view::filter::NumberFilter;

pub struct Report<'a> {
    pub role: ComparisonRole,
    pub policy: &'a Policy,
    pub remedy: &'a Remedy,
    pub format: PageFormat,
    pub is_full: bool,
    pub filter: NumberFilter<'a>,
    pub has_selection: bool,
    /// The folders with the base's and the new side's remarks.
    pub remarks: Option<Sides<&'a Path>>,
}

/// The one way to accept what failed.
pub enum Remedy {
    None,
    /// With `Stats-Accept:` lines. The text says where they go.
    Lines(String),
    /// With a step that replaces the base. The second also drops the inputs that are gone.
    Step {
        keeping: String,
        dropping: String,
        /// Later runs will be compared with this base too, so it should have the gains.
        is_base_kept: bool,
    },
    /// The run lacks this many inputs of the baseline, which still exist.
    WholeCorpus(usize),
}

impl Remedy {
    /// `step` is given the flags to add to a save.
    pub fn step(is_base_kept: bool, step: impl Fn(&[&str]) -> String) -> Self {
        Self::Step { keeping: step(&[]), dropping: step(&["--accept", "*"]), is_base_kept }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ComparisonRole {
    /// It alone gives the verdict.
    #[default]
    OnlyGate,
    /// It is one of the comparisons of `cargo stats check`.
    Workload,
    /// It compares two versions of a baseline, and gives no verdict. What would fail it is a loss that the change has
    /// saved.
    Saved,
    /// It compares runs of two revisions. It gives no verdict, since the comparison with the workload's baseline does.
    Measured,
}

impl ComparisonRole {
    pub(super) fn gives_verdict(self) -> bool {
        matches!(self, Self::OnlyGate | Self::Workload)
    }
}

impl Report<'_> {
    /// How many of a list to name.
    pub(super) fn most(&self, usual: usize) -> usize {
        if self.is_full || self.format == PageFormat::Html { usize::MAX } else { usual }
    }
}
