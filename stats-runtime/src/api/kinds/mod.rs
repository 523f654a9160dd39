//! The kinds of statistic. Each is written once, over a storage that is either live or nothing.

use core::fmt;
use core::marker::PhantomData;

use crate::backend::blueprint::Blueprint;
use crate::backend::storage::{Shape, Storage};
use crate::data::declaration::Meta;
#[cfg(feature = "alloc")]
use crate::data::value::Value;

/// Implements what all kinds have in common. The type must be a `repr(transparent)` wrapper of `M::Storage`.
///
/// `interpret` gives its value, from its shape and its words.
macro_rules! kind {
    (
        [$($parameters:tt)*] $kind:ty => $variant:ident($value:ty),
        width: $width:expr, extremes: $extremes:expr, variants: $variants:expr, interpret: $interpret:expr
    ) => {
        #[diagnostic::do_not_recommend]
        impl<$($parameters)* M: Mode> crate::api::kinds::Kind for $kind {
            #[cfg(feature = "alloc")]
            type Value = $value;

            #[cfg(feature = "alloc")]
            fn __unwrap(value: crate::data::value::Value) -> $value {
                if let crate::data::value::Value::$variant(value) = value { value } else { Default::default() }
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($parameters)* M: Mode> crate::api::kinds::Inspect for $kind {
            const SHAPE: &'static crate::backend::storage::Shape = <Self as crate::backend::blueprint::Declare>::BLUEPRINT.shape;

            fn meta(&self) -> Option<&crate::data::declaration::Meta> {
                self.0.meta()
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($parameters)* M: Mode> crate::backend::blueprint::Declare for $kind {
            const BLUEPRINT: crate::backend::blueprint::Blueprint<Self> = crate::api::kinds::blueprint(&crate::backend::storage::Shape {
                width: $width,
                extremes: $extremes,
                #[cfg(feature = "alloc")]
                interpret: {
                    #[inline(never)]
                    fn interpret(shape: &crate::backend::storage::Shape, words: &dyn Readout) -> crate::data::value::Value {
                        let interpret: fn(&crate::backend::storage::Shape, &dyn Readout) -> $value = $interpret;
                        crate::data::value::Value::$variant(interpret(shape, words))
                    }
                    interpret
                },
                #[cfg(feature = "alloc")]
                variants: $variants,
                #[cfg(feature = "alloc")]
                path: None,
            });

            #[inline(never)]
            extern "C" fn register(&self) {
                self.0.register();
            }
        }

        impl<$($parameters)* M: Mode> core::fmt::Debug for $kind {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                crate::api::kinds::debug(stringify!($variant), &self.0, f)
            }
        }
    };
    ($name:ident => $variant:ident($value:ty), width: $width:expr, extremes: $extremes:expr) => {
        kind!(
            [] $name<M> => $variant($value),
            width: $width, extremes: $extremes, variants: &[], interpret: |_, words| <$name>::interpret(words)
        );
    };
}

mod counter;
mod extremum;
mod gauge;
mod histogram;
mod keyed;
mod ranks;
mod ratio;
mod timer;

pub use counter::{Counter, allow_described};
pub use extremum::{Max, Min};
pub use gauge::Gauge;
pub use histogram::Histogram;
pub use keyed::{Key, Keyed};
pub use ratio::Ratio;
pub use timer::{Timer, TimerGuard};

/// A type that `#[statistic]` accepts. This trait is sealed.
///
/// Leave out each kind's parameter `M`: it only sets the aliases in the `always` module apart, and cannot be named.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of statistic",
    label = "expected a statistic's static"
)]
#[expect(private_bounds, reason = "a public supertrait would give its methods to every `T: Kind`")]
pub trait Kind: Inspect + Sized + Sync {
    /// What [`Snapshot::value`](crate::Snapshot::value) gives for it.
    #[cfg(feature = "alloc")]
    type Value;

    #[cfg(feature = "alloc")]
    #[doc(hidden)]
    fn __unwrap(value: Value) -> Self::Value;
}

/// What it takes to find a static in a snapshot.
pub(crate) trait Inspect {
    const SHAPE: &'static Shape;

    /// `None` when off.
    fn meta(&self) -> Option<&Meta>;
}

const fn blueprint<K>(shape: &'static Shape) -> Blueprint<K> {
    Blueprint { shape, kind: PhantomData }
}

fn debug(kind: &str, storage: &impl Storage, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    match storage.meta() {
        Some(meta) => write!(f, "{kind}({}.{})", meta.group, meta.name),
        None => write!(f, "{kind}(off)"),
    }
}
