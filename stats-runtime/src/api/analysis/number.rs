//! The types that a field may have.

use super::Tally;

#[diagnostic::on_unimplemented(
    message = "a field of type `{Self}` cannot be a statistic",
    label = "use an integer of up to 64 bits, `bool` or `Tally`, or mark the field `#[stats(skip)]`"
)]
#[doc(hidden)]
pub trait Number: Copy {
    /// `None` if the field has no line in this build.
    fn shown(self) -> Option<i128>;

    fn sum_with(self, other: Self) -> Self;

    /// The field as it is published to a `Counter`.
    #[inline]
    fn unsigned(self) -> u64 {
        self.shown().map_or(0, |number| number.max(0) as u64)
    }

    /// The field as it is published to a `Max` or a `Min`.
    #[inline]
    fn signed(self) -> i64 {
        self.shown().map_or(0, |number| i64::try_from(number).unwrap_or(i64::MAX))
    }

    fn max_with(self, other: Self) -> Self {
        if other.shown() > self.shown() { other } else { self }
    }

    fn min_with(self, other: Self) -> Self {
        if other.shown() < self.shown() { other } else { self }
    }
}

macro_rules! numbers {
    ($sum:path: $($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Number for $type {
            #[inline]
            fn shown(self) -> Option<i128> {
                Some(self as i128)
            }

            #[inline]
            fn sum_with(self, other: Self) -> Self {
                $sum(self, other)
            }
        }
    )*};
}

numbers!(Self::saturating_add: u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
numbers!(Ord::max: bool);

#[diagnostic::do_not_recommend]
impl Number for Tally {
    #[inline]
    fn shown(self) -> Option<i128> {
        crate::backend::ENABLED.then(|| self.get().into())
    }

    #[inline]
    fn sum_with(mut self, other: Self) -> Self {
        self += other;
        self
    }
}
