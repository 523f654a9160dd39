//! Exact numbers, and what they measure.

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

pub fn integer(value: impl Into<i128>) -> Number {
    Number::from_integer(value.into().into())
}

/// Reads digits with an optional sign and point, so that `0.1` is exactly a tenth.
pub fn parse(text: &str) -> Option<Number> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let mut digits = whole.strip_prefix('-').unwrap_or(whole).chars().chain(fraction.chars());
    let quotient = format!("{whole}{fraction}/1{}", "0".repeat(fraction.len()));
    digits.all(|digit| digit.is_ascii_digit()).then(|| quotient.parse().ok())?
}
