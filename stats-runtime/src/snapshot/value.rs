//! The value of a statistic of any kind.

use alloc::vec;
use alloc::vec::Vec;

/// The value of a [`Statistic`](super::Statistic).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// Of a [`Counter`](crate::Counter).
    Counter(u64),
    /// Of a [`Max`](crate::Max).
    Max(Option<i64>),
    /// Of a [`Min`](crate::Min).
    Min(Option<i64>),
}

/// One number of a value, as the flat formats show it.
pub struct Part<'a> {
    /// What follows the statistic's key, after a dot.
    pub suffix: Option<&'a str>,
    pub number: Option<i128>,
    /// LLVM's formats leave out what has no data.
    pub has_data: bool,
}

impl Value {
    pub(crate) fn kind(&self) -> &str {
        match self {
            Self::Counter(_) => "counter",
            Self::Max(_) => "max",
            Self::Min(_) => "min",
        }
    }

    /// This kind's value before any update.
    pub(super) fn blank(&self) -> Self {
        match self {
            Self::Counter(_) => Self::Counter(0),
            Self::Max(_) => Self::Max(None),
            Self::Min(_) => Self::Min(None),
        }
    }

    /// Folds in another value of the same kind.
    pub(crate) fn merge(&mut self, other: &Self) {
        match (self, other) {
            (Self::Counter(ours), Self::Counter(theirs)) => *ours = ours.saturating_add(*theirs),
            (Self::Max(ours), Self::Max(theirs)) => *ours = (*ours).max(*theirs),
            (Self::Min(ours), Self::Min(theirs)) => *ours = [*ours, *theirs].into_iter().flatten().min(),
            _ => {}
        }
    }

    pub(crate) fn parts(&self) -> Vec<Part<'_>> {
        let (number, has_data) = match *self {
            Self::Counter(count) => (Some(count.into()), count != 0),
            Self::Max(extreme) | Self::Min(extreme) => (extreme.map(i128::from), extreme.is_some()),
        };
        vec![Part { suffix: None, number, has_data }]
    }

    pub(crate) fn part(&self, suffix: Option<&str>) -> Option<i128> {
        self.parts().into_iter().find(|part| part.suffix == suffix)?.number
    }
}
