//! The kinds of statistic. Each is written once, over a storage that is either live or nothing.

use core::marker::PhantomData;

use crate::declare::Blueprint;
use crate::storage::{Reading, Shape};

/// Implements what all kinds have in common. The type must be a `repr(transparent)` wrapper of `M::Storage`.
macro_rules! kind {
    (
        $name:ident $([$($parameter:tt)*] [$argument:ty])?: $value:ty,
        variant: $variant:ident, width: $width:expr, extremes: $extremes:expr
    ) => {
        impl<$($($parameter)*,)? M: Mode> crate::kinds::Kind for $name<$($argument,)? M> {
            type Value = $value;
        }

        #[diagnostic::do_not_recommend]
        impl<$($($parameter)*,)? M: Mode> crate::kinds::Declare for $name<$($argument,)? M> {
            const BLUEPRINT: crate::declare::Blueprint<Self> = crate::kinds::blueprint(&crate::storage::Shape {
                width: $width,
                extremes: $extremes,
                #[cfg(feature = "alloc")]
                value: |words| crate::snapshot::Value::$variant(Self::interpret(words)),
            });
        }

        impl<$($($parameter)*,)? M: Mode> core::fmt::Debug for $name<$($argument,)? M> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let mut tuple = f.debug_tuple(stringify!($name));
                if M::Storage::LIVE { tuple.field(&self.get()) } else { tuple.field(&format_args!("off")) }.finish()
            }
        }
    };
}

mod counter;
mod extremum;

pub use counter::Counter;
pub use extremum::{Max, Min};

/// A type that `#[statistic]` accepts. This trait is sealed.
pub trait Kind: Declare + Sync {
    /// What the statistic reads as.
    type Value;
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of statistic",
    label = "use `Counter`, `Max` or `Min` from `stats_runtime`"
)]
#[doc(hidden)]
pub trait Declare: Sized {
    const BLUEPRINT: Blueprint<Self>;
}

const fn blueprint<K>(shape: &'static Shape) -> Blueprint<K> {
    Blueprint { shape, kind: PhantomData }
}

/// Ranks in which a larger number is higher.
#[inline]
const fn rank_of_max(value: i64) -> u64 {
    value as u64 ^ (1 << 63)
}

/// Ranks in which a smaller number is higher.
#[inline]
const fn rank_of_min(value: i64) -> u64 {
    !rank_of_max(value)
}

#[inline]
fn read_max(words: &dyn Reading, word: usize) -> Option<i64> {
    words.rank(word).map(|rank| (rank ^ (1 << 63)) as i64)
}

#[inline]
fn read_min(words: &dyn Reading, word: usize) -> Option<i64> {
    read_max(words, word).map(|inverted| !inverted)
}
