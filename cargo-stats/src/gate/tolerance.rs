//! How far a statistic may move.

use std::fmt;
use std::str::FromStr;

use num_traits::Signed;

use super::pairing::Sides;
use crate::dataset::number::{self, Number};

#[derive(Clone, Default)]
pub struct Tolerance {
    size: Number,
    is_percentage: bool,
    /// As the user wrote it.
    text: String,
}

impl Tolerance {
    /// The least that allows a move of this size, and can be written with nine places.
    pub fn at_least(size: &Number) -> Self {
        let billion = number::integer(1_000_000_000);
        let size = (size * &billion).ceil() / &billion;
        let text = format!("{}.{:09}", size.to_integer(), (size.fract() * billion).to_integer());
        Self { size, is_percentage: false, text: text.trim_end_matches('0').trim_end_matches('.').into() }
    }

    /// How far a number may move from this base. A percentage of zero allows nothing.
    pub fn of(&self, base: &Number) -> Number {
        if self.is_percentage { base.abs() * &self.size / number::integer(100) } else { self.size.clone() }
    }

    pub fn allows(&self, Sides { base, new }: &Sides<Number>) -> bool {
        (new - base).abs() <= self.of(base)
    }

    pub fn is_zero(&self) -> bool {
        !self.size.is_positive()
    }

    /// Whether it lets a quotient go all the way from 1 to 0.
    pub fn spans_any_ratio(&self) -> bool {
        !self.is_percentage && self.size >= number::integer(1)
    }
}

impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let percentage = text.strip_suffix('%');
        let size = number::parse(percentage.unwrap_or(text).trim_end()).filter(|size| !size.is_negative());
        let size = size.ok_or("a tolerance is a number or a percentage that is not negative, such as 3 or 0.5%")?;
        Ok(Self { size, is_percentage: percentage.is_some(), text: text.to_owned() })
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
