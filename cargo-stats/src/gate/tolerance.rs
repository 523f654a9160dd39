//! How far a statistic may move.

use std::fmt;
use std::str::FromStr;

use num_traits::Signed;

use crate::dataset::number::{self, Number};

#[derive(Clone, Default)]
pub struct Tolerance {
    size: Number,
    is_percentage: bool,
    /// As the user wrote it.
    text: String,
}

impl Tolerance {
    /// A percentage of a zero base allows nothing.
    pub fn allowance(&self, base: &Number) -> Number {
        if self.is_percentage { base.abs() * &self.size / number::integer(100) } else { self.size.clone() }
    }

    /// Whether a case may move from one number to the other.
    pub fn allows(&self, base: &Number, new: &Number) -> bool {
        (new - base).abs() <= self.allowance(base)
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

/// How far one case may move. `None` is `off`: cases are not judged.
#[derive(Clone)]
pub struct CaseTolerance(pub Option<Tolerance>);

impl FromStr for CaseTolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        (text.trim() != "off").then(|| text.parse()).transpose().map(Self).map_err(|cause: String| cause + ", or `off`")
    }
}
