//! What `remark!` hands to a backend. It borrows everything, so that it compiles without an allocator.

use core::fmt::Display;

use crate::data::amount::Amount;

/// A file, a line and a column, if the remark has a location.
type DraftLocation<'a> = Option<(&'a dyn Display, u64, u64)>;

#[doc(hidden)]
pub struct Draft<'a> {
    pub name: &'a dyn Display,
    pub function: &'a dyn Display,
    pub location: DraftLocation<'a>,
    pub hotness: Option<u64>,
    pub arguments: &'a [(&'static str, &'a dyn Display)],
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a remark's location",
    label = "write `(file, line, column)`, where the file is `Display` and the others are integers"
)]
#[doc(hidden)]
pub trait AsLocation {
    fn as_location(&self) -> DraftLocation<'_>;
}

#[diagnostic::do_not_recommend]
impl<F: Display, L: Amount, C: Amount> AsLocation for (F, L, C) {
    fn as_location(&self) -> DraftLocation<'_> {
        Some((&self.0, self.1.to_u64(), self.2.to_u64()))
    }
}

#[diagnostic::do_not_recommend]
impl<T: AsLocation> AsLocation for Option<T> {
    fn as_location(&self) -> DraftLocation<'_> {
        self.as_ref()?.as_location()
    }
}

#[diagnostic::do_not_recommend]
impl<T: AsLocation> AsLocation for &T {
    fn as_location(&self) -> DraftLocation<'_> {
        T::as_location(self)
    }
}

#[doc(hidden)]
pub fn hotness(count: impl Amount) -> Option<u64> {
    Some(count.to_u64())
}
