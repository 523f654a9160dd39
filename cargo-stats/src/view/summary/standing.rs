//! What a row of the summary means for the change.

use super::report::ComparisonRole;
use crate::page::Tone;

/// In the order in which rows are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Undecided,
    Fails,
    /// A loss that the change has put into a baseline.
    Saved,
    /// A loss that passes unsaved, since the baseline lacks an earlier gain.
    Allowed,
    /// A loss that a `Stats-Accept` line pays for.
    Accepted,
    /// A loss that is within the tolerance.
    Tolerated,
    Better,
    /// It moved, and that decides nothing.
    Other,
}

impl Standing {
    /// The standing of a loss that would fail a gate, in a comparison with this role.
    pub fn of_failure(role: ComparisonRole) -> Self {
        match role {
            ComparisonRole::OnlyGate | ComparisonRole::Workload => Self::Fails,
            ComparisonRole::Saved => Self::Saved,
            ComparisonRole::Measured => Self::Allowed,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Undecided => "undecided",
            Self::Fails => "fails",
            Self::Saved => "saved",
            Self::Allowed => "allowed",
            Self::Accepted => "accepted",
            Self::Tolerated => "tolerated",
            Self::Better => "better",
            Self::Other => "",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Undecided | Self::Fails | Self::Saved | Self::Allowed | Self::Accepted => Tone::Worse,
            Self::Better => Tone::Better,
            Self::Tolerated | Self::Other => Tone::Plain,
        }
    }
}
