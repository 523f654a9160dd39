//! Exact numbers, and what they measure.

use stats_runtime::__tooling::Scientific;

/// An exact fraction. A float would hide a change of 1 beyond 2^53, and comparing two ratios can need more than 128
/// bits.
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

pub fn integer(value: impl Into<i128>) -> Number {
    Number::from_integer(value.into().into())
}

/// Reads a number as people write it, so that `0.1` is exactly a tenth.
pub fn parse(text: &str) -> Option<Number> {
    /// Beyond any float.
    const LARGEST_EXPONENT: u64 = 400;
    let (sign, unsigned) = text.strip_prefix('-').map_or(("", text), |unsigned| ("-", unsigned));
    // `.5` and `5.` are not JSON.
    let padded = format!("{sign}0{}", unsigned.strip_suffix('.').unwrap_or(unsigned));
    let Scientific { digits, exponent } = Scientific::parse(&padded)?;
    let is_sound = unsigned.trim_start_matches('.').starts_with(|it: char| it.is_ascii_digit())
        && exponent.unsigned_abs() <= LARGEST_EXPONENT;
    is_sound.then(|| integer(digits) * integer(10).pow(exponent as i32))
}
