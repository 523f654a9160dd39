//! What a row of the summary means for the change.

use super::report::Role;
use crate::page::Tone;

/// In the order in which rows are listed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Undecided,
    Fails,
    /// A loss that the change has put into a baseline.
    Saved,
    /// A loss that a `Stats-Accept` line pays for.
    Accepted,
    Better,
    /// It moved, and that decides nothing.
    Other,
}

impl Standing {
    /// Of what would fail a gate.
    pub fn of_failure(role: Role) -> Self {
        if role == Role::Saved { Self::Saved } else { Self::Fails }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Undecided => "undecided",
            Self::Fails => "fails",
            Self::Saved => "saved",
            Self::Accepted => "accepted",
            Self::Better => "better",
            Self::Other => "",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Undecided | Self::Fails | Self::Saved | Self::Accepted => Tone::Worse,
            Self::Better => Tone::Better,
            Self::Other => Tone::Plain,
        }
    }
}
