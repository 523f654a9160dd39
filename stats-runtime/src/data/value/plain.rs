//! The values that need no allocator.

use core::fmt;

/// The value of a [`Gauge`](crate::Gauge).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Level {
    /// Where it stands. It is wider than a gauge, because merging adds levels up.
    pub current: i128,
    /// The highest that it has been, or `None` if it was never updated.
    pub peak: Option<i64>,
}

/// The value of a [`Ratio`](crate::Ratio). It displays as a percentage, or as `n/a`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Fraction {
    /// The hits.
    pub part: u64,
    /// The tries.
    pub whole: u64,
}

impl Fraction {
    /// The part divided by the whole, or `None` if the whole is 0.
    #[inline]
    #[must_use]
    pub fn quotient(self) -> Option<f64> {
        (self.whole != 0).then(|| self.part as f64 / self.whole as f64)
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.quotient() {
            Some(quotient) => write!(f, "{:.*}%", f.precision().unwrap_or(1), quotient * 100.0),
            None => f.write_str("n/a"),
        }
    }
}

/// The value of a [`Timer`](crate::Timer).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Timing {
    /// How many calls have finished.
    pub calls: u64,
    /// Their nanoseconds, with recursion counted once.
    pub total_ns: u64,
    /// Their nanoseconds outside nested timers.
    pub self_ns: u64,
}
