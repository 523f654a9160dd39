use core::fmt;
use core::ops::AddAssign;

use crate::backend::ENABLED;
use crate::data::amount::Amount;

/// A count in a [`Statistics`](crate::Statistics) struct that exists only when statistics are on.
///
/// It takes `+=` like a `u64` that saturates. When off, it is zero-sized and is not printed.
///
/// ```
/// let mut visits = stats_runtime::Tally::default();
/// visits += 2;
/// assert_eq!(visits.get(), if stats_runtime::ENABLED { 2 } else { 0 });
/// ```
// Bytes, so that an empty one does not raise the alignment of the struct that holds it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Tally([[u8; 8]; ENABLED as usize]);

impl Tally {
    /// Zero.
    #[inline]
    #[must_use]
    pub const fn new() -> Self {
        Self([[0; 8]; ENABLED as usize])
    }

    /// The count, or 0 when off.
    #[inline]
    #[must_use]
    pub fn get(self) -> u64 {
        self.0.first().copied().map_or(0, u64::from_ne_bytes)
    }
}

/// A negative amount adds nothing.
impl<A: Amount> AddAssign<A> for Tally {
    #[inline]
    fn add_assign(&mut self, amount: A) {
        self.0 = [self.get().saturating_add(amount.to_u64()).to_ne_bytes(); ENABLED as usize];
    }
}

impl AddAssign for Tally {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self += other.get();
    }
}

impl fmt::Debug for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if ENABLED { write!(f, "Tally({})", self.get()) } else { f.write_str("Tally(off)") }
    }
}
