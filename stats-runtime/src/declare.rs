//! What the initializer of a statistic's static expands to.
//!
//! A crate may declare thousands, and the compiler expands, checks and evaluates each one's tokens. So an initializer is
//! one macro call that expands to one flat call, and all else is done here or when a snapshot is taken.

use core::marker::PhantomData;

pub use crate::kinds::Declare;
use crate::storage::Shape;
pub use crate::switch::backend::support::*;
pub use crate::switch::initializer;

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

    pub const fn is_live(&self) -> bool {
        Self::IS_LIVE
    }

    pub const fn width(&self) -> usize {
        self.shape.width
    }
}
