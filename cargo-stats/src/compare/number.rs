//! Exact numbers, and what they measure.

use stats_runtime::__tooling::{Decimal, Part};
use stats_runtime::{Statistic, Unit, value::Value};

/// Floats would hide a change of one past 2^53, and cross products of ratios pass 128 bits.
pub type Number = num_rational::BigRational;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scale {
    Count,
    Bytes,
    Nanoseconds,
    /// A fraction from one of LLVM's reports, which does not say of what.
    Decimal,
    /// A ratio's part over its whole.
    Quotient,
}

impl Scale {
    /// Of one number of a statistic. With no suffix, a ratio's is its quotient.
    pub fn of(statistic: Statistic<'_>, suffix: Option<&str>) -> Self {
        match (statistic.value(), suffix) {
            (Value::Ratio(_), None) => Self::Quotient,
            (Value::Decimal(_), _) => Self::Decimal,
            (Value::Timer(_), Some("calls")) | (Value::Histogram(_), Some("count")) => Self::Count,
            (Value::Timer(_), _) => Self::Nanoseconds,
            _ if statistic.unit() == Unit::Bytes => Self::Bytes,
            _ => Self::Count,
        }
    }
}

pub fn integer(value: impl Into<i128>) -> Number {
    Number::from_integer(value.into().into())
}

pub fn of_part(statistic: Statistic<'_>, part: &Part<'_>) -> Option<Number> {
    let number = integer(part.number?);
    Some(if matches!(statistic.value(), Value::Decimal(_)) { number / integer(Decimal::ONE) } else { number })
}

/// Reads digits with an optional sign and point, so that `0.1` is exactly a tenth.
pub fn parse(text: &str) -> Option<Number> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let mut digits = whole.strip_prefix('-').unwrap_or(whole).chars().chain(fraction.chars());
    let quotient = format!("{whole}{fraction}/1{}", "0".repeat(fraction.len()));
    digits.all(|digit| digit.is_ascii_digit()).then(|| quotient.parse().ok())?
}
