//! What the initializer of a statistic's static expands to.

use core::marker::PhantomData;

pub use crate::kinds::Declare;
use crate::storage::Shape;
pub use crate::switch::backend::support::*;
pub use crate::switch::initializer;

/// Proof that `K` is a kind: a `repr(transparent)` wrapper of its mode's storage.
///
/// The functions that generated code calls take this instead of a trait bound. A type that is no statistic then
/// fails in one way only, and the compiler reports it once.
pub struct Blueprint<K> {
    pub(crate) shape: &'static Shape,
    pub(crate) kind: PhantomData<K>,
}

#[doc(hidden)]
impl<K> Blueprint<K> {
    pub const fn is_live(&self) -> bool {
        size_of::<K>() != 0
    }

    pub const fn width(&self) -> usize {
        self.shape.width
    }
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_declare {
    (
        $this:ident, $kind:ty, $group:expr, $name:expr, $source:ident($description:expr),
        [$($better:ident)?], $noisy:literal, $unit:ident, $line:expr
    ) => {
        $crate::__private::initializer!(
            $this,
            $kind,
            $crate::__private::Meta {
                group: $group,
                name: $name,
                description: $crate::__private::Description::$source($description),
                better: $crate::__stats_option!($($crate::Better::$better)?),
                noisy: $noisy,
                unit: $crate::Unit::$unit,
                module: ::core::module_path!(),
                file: ::core::file!(),
                line: $line,
            }
        )
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_option {
    () => {
        $crate::__private::None
    };
    ($value:expr) => {
        $crate::__private::Some($value)
    };
}
