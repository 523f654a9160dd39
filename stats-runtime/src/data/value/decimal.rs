//! The fractions in LLVM's reports, such as its timers' seconds. No statistic of this library has one.

use core::fmt;

/// A number in billionths. Unlike a float, its sums are exact, and do not depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Decimal(pub i128);

impl Decimal {
    const PLACES: usize = 9;
    pub const ONE: i128 = 10_i128.pow(Self::PLACES as u32);

    /// Rounds to a billionth. `None` if it is malformed or too large.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        let Scientific { digits, exponent } = Scientific::parse(text)?;
        let shift = exponent + Self::PLACES as i64;
        let power = u32::try_from(shift.unsigned_abs()).ok().and_then(|places| 10_i128.checked_pow(places));
        Some(Self(match power {
            _ if digits == 0 => 0,
            _ if shift >= 0 => digits.checked_mul(power?)?,
            Some(power) => digits / power + digits % power / (power / 2),
            None => 0,
        }))
    }
}

/// A number as it was written: `digits` times ten to the power of `exponent`.
#[doc(hidden)]
pub struct Scientific {
    pub digits: i128,
    pub exponent: i64,
}

impl Scientific {
    /// Reads JSON's syntax. It is exact for the first 38 digits, and takes any more for zeros.
    #[inline]
    pub fn parse(text: &str) -> Option<Self> {
        let (sign, unsigned) = text.strip_prefix('-').map_or((1, text), |unsigned| (-1, unsigned));
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let mut number = Self { digits: 0, exponent: i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64 };
        let mut is_full = false;
        for digit in whole.chars().chain(fraction.chars()) {
            let digit = sign * i128::from(digit.to_digit(10)?);
            match number.digits.checked_mul(10).and_then(|it| it.checked_add(digit)).filter(|_| !is_full) {
                Some(digits) => number.digits = digits,
                None => (number.exponent, is_full) = (number.exponent + 1, true),
            }
        }
        (!whole.is_empty() && !fraction.is_empty()).then_some(number)
    }
}

/// With at least one digit after the point, so that it reads back as a fraction.
impl fmt::Display for Decimal {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = self.0.unsigned_abs();
        let one = Self::ONE.unsigned_abs();
        let fraction = alloc::format!("{:01$}", size % one, Self::PLACES);
        let places = fraction.trim_end_matches('0').len().max(1);
        write!(f, "{}{}.{}", if self.0 < 0 { "-" } else { "" }, size / one, &fraction[..places])
    }
}
