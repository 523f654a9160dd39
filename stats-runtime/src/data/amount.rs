//! The numbers that a statistic accepts.

/// A primitive integer of up to 64 bits, or a `bool`.
///
/// An amount needs no cast: it saturates to the range of the statistic that it is given to. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an amount that a statistic can take",
    label = "expected an integer of up to 64 bits, or a `bool`"
)]
#[expect(private_bounds, reason = "a public supertrait would give its methods to every `T: Amount`")]
pub trait Amount: Copy + Saturate {}

pub(crate) trait Saturate {
    fn to_u64(self) -> u64;
    fn to_i64(self) -> i64;
}

macro_rules! amounts {
    ($($type:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Amount for $type {}

        impl Saturate for $type {
            #[inline]
            fn to_u64(self) -> u64 {
                (self as i128).max(0) as u64
            }

            #[inline]
            fn to_i64(self) -> i64 {
                (self as i128).min(i64::MAX as i128) as i64
            }
        }
    )*};
}

amounts!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
