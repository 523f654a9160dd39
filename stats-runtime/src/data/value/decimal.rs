//! The fractions in LLVM's reports, such as its timers' seconds. No statistic of this library has one.

use core::fmt;

/// A number in billionths. Unlike a float, its sums are exact, and do not depend on their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(hidden)]
pub struct Decimal(pub i128);

impl Decimal {
    const PLACES: usize = 9;
    pub const ONE: i128 = 10_i128.pow(Self::PLACES as u32);

    /// Reads what `Display` writes.
    #[inline]
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let (whole, fraction) = text.split_once('.')?;
        let is_fraction = fraction.len() <= Self::PLACES && fraction.bytes().all(|byte| byte.is_ascii_digit());
        let billionths = alloc::format!("{whole}{fraction:0<0$}", Self::PLACES);
        billionths.parse().ok().filter(|_| is_fraction).map(Self)
    }
}

/// With at least one digit after the point, so that it reads back as a fraction.
impl fmt::Display for Decimal {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (size, one) = (self.0.unsigned_abs(), Self::ONE.unsigned_abs());
        let fraction = alloc::format!("{:01$}", size % one, Self::PLACES);
        let places = fraction.trim_end_matches('0').len().max(1);
        write!(f, "{}{}.{}", if self.0 < 0 { "-" } else { "" }, size / one, &fraction[..places])
    }
}
