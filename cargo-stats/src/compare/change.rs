//! One number on both sides of a comparison.

use std::cmp::Ordering;

use num_traits::{Signed, Zero};
use stats_runtime::Better;

use crate::dataset::number::{Number, Scale};
use crate::dataset::{Direction, Statistic};

#[derive(Clone)]
pub struct Change<'a> {
    /// From the new side, unless the base says more about it.
    pub statistic: &'a Statistic,
    /// What follows the statistic's key.
    pub suffix: Option<String>,
    /// Whether this is a number that `better` judges.
    pub is_main: bool,
    /// What the declarations of both sides say, together.
    pub direction: Direction,
    pub is_noisy: bool,
    /// It is the total of a `Keyed<str>` whose keys did not all fit, and stands for them.
    pub is_past_cap: bool,
    pub base: Reading,
    pub new: Reading,
    /// The kind that now has the name of a statistic that is gone.
    pub successor: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    Number(Number),
    /// A maximum that was never updated, or a ratio of nothing.
    NoData,
    /// Missing from a complete list.
    Undeclared,
    /// A sum that is missing from an incomplete list. It counts as zero, as LLVM leaves zeros out.
    Absent,
    /// It can only be told equal or not: buckets, or the value of an unknown kind.
    Opaque(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Same,
    Rose,
    Fell,
    /// In a way that has no size.
    Differs,
    New,
    Gone,
    GainedData,
    LostData,
}

impl Reading {
    pub fn number(&self) -> Option<Number> {
        match self {
            Self::Number(number) => Some(number.clone()),
            Self::Absent => Some(Number::zero()),
            Self::NoData | Self::Undeclared | Self::Opaque(_) => None,
        }
    }
}

impl Change<'_> {
    /// Its flat key. A ratio's quotient has the statistic's own.
    pub fn key(&self) -> String {
        self.statistic.flat_key(self.suffix.as_deref())
    }

    /// Its key within the group.
    pub fn name(&self) -> String {
        self.statistic.within_group(&self.key()).to_owned()
    }

    pub fn scale(&self) -> Scale {
        self.statistic.scale(self.suffix.as_deref())
    }

    pub fn difference(&self) -> Option<Number> {
        Some(self.new.number()? - self.base.number()?)
    }

    /// The difference as a share of the base, unless that is zero.
    pub fn relative(&self) -> Option<Number> {
        let base = self.base.number().filter(|base| !base.is_zero())?;
        Some(self.difference()? / base.abs())
    }

    pub fn status(&self) -> Status {
        match (&self.base, &self.new) {
            (Reading::Undeclared, _) => Status::New,
            (_, Reading::Undeclared) => Status::Gone,
            (base, new) if base == new => Status::Same,
            (Reading::NoData, _) => Status::GainedData,
            (_, Reading::NoData) => Status::LostData,
            _ => match self.difference().map(|difference| difference.cmp(&Number::zero())) {
                Some(Ordering::Equal) => Status::Same,
                Some(Ordering::Greater) => Status::Rose,
                Some(Ordering::Less) => Status::Fell,
                None => Status::Differs,
            },
        }
    }

    /// The direction that its declarations agree on.
    pub fn better(&self) -> Option<Better> {
        match self.direction {
            Direction::Stated(better) if self.is_main => Some(better),
            _ => None,
        }
    }

    /// `None` unless it rose or fell.
    pub fn is_improvement(&self, better: Better) -> Option<bool> {
        match self.status() {
            Status::Rose => Some(better == Better::Higher),
            Status::Fell => Some(better == Better::Lower),
            _ => None,
        }
    }
}
