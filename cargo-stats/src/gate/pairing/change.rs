//! One number on both sides of a comparison.

use std::cmp::Ordering;

use num_traits::{Signed, Zero};
use stats_runtime::Better;

use super::sides::Sides;
use crate::dataset::number::{Number, Scale};
use crate::dataset::{Declaration, Direction, OVERFLOW, Origin, Statistic};

#[derive(Clone)]
pub struct Change<'a> {
    /// Its index among all the changes.
    pub index: usize,
    /// The new side's statistic, unless the base says more about it.
    pub statistic: &'a Statistic,
    /// What follows the statistic's key in this number's key, such as `peak` for a gauge.
    pub suffix: Option<String>,
    /// Whether the statistic's `better` applies to this number. It does to a timer's `total_ns`, but not to its
    /// `calls`.
    pub is_main: bool,
    /// What the declarations of both sides say, together.
    pub direction: Direction,
    pub is_noisy: bool,
    pub declarations: Sides<Option<&'a Declaration<'static>>>,
    pub base: SideValue,
    pub new: SideValue,
    /// The new side with the inputs that the base lacks, which is what limits apply to.
    pub whole_new: SideValue,
    /// If the statistic is gone and one of another kind has its name, that kind.
    pub successor: Option<&'a str>,
    /// For some of the work, a baseline has only the total of its statistic's keys.
    pub lacks_keys: bool,
    /// The side is a baseline that lacks this number, though the program may have had it.
    pub is_unsaved: Sides<bool>,
    /// Both sides are baselines, so the number was worth saving on one of them.
    pub is_between_baselines: bool,
}

/// What one side has for a number.
#[derive(Clone, Debug, PartialEq)]
pub enum SideValue {
    Number(Number),
    /// A maximum that was never updated, or a ratio of nothing.
    NoData,
    /// The side lists all its statistics, and this one is not among them.
    Undeclared,
    /// A sum that is missing from a side that leaves out zeros, as LLVM does. It counts as zero.
    Absent,
    /// A value that can only be compared for equality: a histogram's buckets, or the value of an unknown kind.
    Opaque(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Same,
    Rose,
    Fell,
    /// It changed in a way that has no size.
    Differs,
    New,
    Gone,
    GainedData,
    LostData,
}

impl SideValue {
    /// As `number`, but only if the side has it.
    pub fn present(&self) -> Option<Number> {
        self.number().filter(|_| *self != Self::Absent)
    }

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
            (SideValue::Undeclared, _) => Status::New,
            (_, SideValue::Undeclared) => Status::Gone,
            (base, new) if base == new => Status::Same,
            (SideValue::NoData, _) => Status::GainedData,
            (_, SideValue::NoData) => Status::LostData,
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

    /// Whether it moved in the better direction. `None` unless it rose or fell. A maximum that gains its first value
    /// has risen, and a minimum has fallen.
    pub fn is_improvement(&self, better: Better) -> Option<bool> {
        let direction = match self.status() {
            Status::Rose => Ordering::Greater,
            Status::Fell => Ordering::Less,
            Status::LostData => self.order_of_no_data()?,
            Status::GainedData => self.order_of_no_data()?.reverse(),
            Status::Same | Status::Differs | Status::New | Status::Gone => return None,
        };
        Some(direction.is_gt() == (better == Better::Higher))
    }

    pub fn order_of_no_data(&self) -> Option<Ordering> {
        self.statistic.order_of_no_data(self.suffix.as_deref())
    }

    pub fn is_on_both_sides(&self) -> bool {
        self.base != SideValue::Undeclared && self.new != SideValue::Undeclared
    }

    /// Only a declaration can say that a number is steady, so the numbers of other formats are free to vary.
    pub fn may_vary(&self) -> bool {
        self.is_noisy || self.statistic.origin != Origin::Declared
    }

    /// Whether it is `(other)`: the sum of the keys that a side does not have apart.
    pub fn is_overflow(&self) -> bool {
        self.suffix.as_deref() == Some(OVERFLOW)
    }
}
