//! What the initializer of a statistic's static expands to.
//!
//! A crate may declare thousands, and the compiler expands, checks and evaluates each one's tokens. So an initializer is
//! one macro call that expands to one flat call, and all else is done here or when a snapshot is taken.

use core::marker::PhantomData;

use super::storage::Shape;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of statistic",
    label = "use `Counter`, `Max`, `Min`, `Gauge`, `Ratio`, `Histogram`, `Timer` or `Keyed` from `stats_runtime`",
    note = "the key of a `Keyed` is `str`, or an enum with `#[derive(Key)]`"
)]
#[doc(hidden)]
pub trait Declare: Sized {
    const BLUEPRINT: Blueprint<Self>;

    extern "C" fn register(&self);
}

/// Proof that `K` is a kind: a `repr(transparent)` wrapper of its mode's storage.
///
/// The functions that generated code calls take this instead of a trait bound. A type that is no statistic then fails
/// in one way only, and the compiler reports it once.
pub struct Blueprint<K> {
    pub(crate) shape: &'static Shape,
    pub(crate) kind: PhantomData<K>,
}

#[doc(hidden)]
impl<K> Blueprint<K> {
    pub const IS_LIVE: bool = size_of::<K>() != 0;

    /// On Mach-O an empty array takes a byte, and dyld skips a whole section of constructors whose size is odd.
    pub const fn constructors(&self) -> usize {
        (Self::IS_LIVE || cfg!(target_vendor = "apple")) as usize
    }

    pub const fn width(&self) -> usize {
        self.shape.width
    }
}
