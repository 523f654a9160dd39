//! How far a statistic may move.

use std::fmt;
use std::str::FromStr;

use num_traits::Signed;

use super::pairing::Sides;
use crate::dataset::number::{self, Number};

/// The larger of a percentage and an amount. Most have only one, and the other is zero.
#[derive(Clone, Default)]
pub struct Tolerance {
    percentage: Number,
    amount: Number,
    /// As the user wrote it.
    text: String,
}

impl Tolerance {
    /// The smallest tolerance with at most nine decimal places that allows a move of this size.
    pub fn at_least(size: &Number) -> Self {
        let billion = number::integer(1_000_000_000);
        let amount = (size * &billion).ceil() / &billion;
        let text = format!("{}.{:09}", amount.to_integer(), (amount.fract() * billion).to_integer());
        Self { amount, text: text.trim_end_matches('0').trim_end_matches('.').into(), ..Self::default() }
    }

    /// How far a number may move from this base. If the base is zero, a percentage allows nothing.
    pub fn of(&self, base: &Number) -> Number {
        (base.abs() * &self.percentage / number::integer(100)).max(self.amount.clone())
    }

    pub fn allows(&self, Sides { base, new }: &Sides<Number>) -> bool {
        (new - base).abs() <= self.of(base)
    }

    pub fn is_zero(&self) -> bool {
        !self.percentage.is_positive() && !self.amount.is_positive()
    }

    /// Whether, from some base, it allows more than the other does.
    pub fn is_wider_than(&self, other: &Self) -> bool {
        self.percentage > other.percentage || self.amount > other.amount
    }

    /// Whether it would let a `Ratio` fall from 100% to 0%, which is surely a mistake.
    pub fn spans_any_ratio(&self) -> bool {
        self.amount >= number::integer(1)
    }

    /// The tolerance as a sentence says it, such as `2% or 30`. `Display` spells it as a flag does.
    pub fn in_words(&self) -> String {
        if self.is_zero() { "0".into() } else { self.text.replace(',', " or ") }
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let size = |text: &str| number::parse(text.trim()).filter(|size| !size.is_negative());
        // The percentage comes first, so that `1,5%` is not taken for a pair.
        let sizes = match text.split_once('%') {
            None => Some(Number::default()).zip(size(text)),
            Some((percentage, "")) => size(percentage).zip(Some(Number::default())),
            Some((percentage, floor)) => size(percentage).zip(floor.trim().strip_prefix(',').and_then(size)),
        };
        let (percentage, amount) = sizes.ok_or(
            "a tolerance is a number or a percentage that is not negative, such as 3 or 0.5%; or a percentage with a \
             floor, as 2%,30 in a flag and [\"2%\", 30] in a file",
        )?;
        Ok(Self { percentage, amount, text: text.to_owned() })
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// How far one case may move.
#[derive(Clone)]
pub enum CaseTolerance {
    /// Cases are not judged.
    Off,
    On(Tolerance),
}

impl CaseTolerance {
    pub fn is_on(&self) -> bool {
        matches!(self, Self::On(_))
    }
}

impl FromStr for CaseTolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim() == "off" {
            Ok(Self::Off)
        } else {
            text.parse().map(Self::On).map_err(|cause| cause + ", or `off`")
        }
    }
}

impl fmt::Display for CaseTolerance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Off => f.write_str("off"),
            Self::On(tolerance) => tolerance.fmt(f),
        }
    }
}
