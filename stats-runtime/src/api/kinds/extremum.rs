use super::ranks::{rank_of_max, rank_of_min, read_max, read_min};
use crate::backend::Switched;
use crate::backend::storage::{Mode, Readout, Storage, WordRow};
use crate::data::amount::Amount;

macro_rules! extremum {
    ($(#[$doc:meta])* $name:ident, $superlative:literal, $rank:ident, $read:ident) => {
        $(#[$doc])*
        #[repr(transparent)]
        pub struct $name<M: Mode = Switched>(M::Storage);

        kind!($name => $name(Option<i64>), width: 1, extremes: 1);

        impl<M: Mode> $name<M> {
            #[doc = concat!("Keeps `value` if it is the ", $superlative, " so far.")]
            #[inline]
            pub fn update(&self, value: impl Amount) {
                self.0.row().raise(0, $rank(value.to_i64()));
            }

            /// Updates with a value that is computed only when statistics are on.
            #[inline]
            pub fn update_with<A: Amount>(&self, value: impl FnOnce() -> A) {
                if M::Storage::LIVE {
                    self.update(value());
                }
            }

            #[doc = concat!("The ", $superlative, " value over all threads: `None` until updated, and when off.")]
            #[must_use]
            pub fn get(&self) -> Option<i64> {
                self.0.read(Self::interpret)
            }

            fn interpret(words: &dyn Readout) -> Option<i64> {
                $read(words, 0)
            }
        }
    };
}

extremum! {
    /// The largest case seen, as an `i64`.
    ///
    /// ```
    /// use stats_runtime::{Max, statistic};
    ///
    /// /// Most partitions of one alloca
    /// #[statistic(group = "sroa")]
    /// static MAX_PARTITIONS: Max;
    ///
    /// MAX_PARTITIONS.update(7);
    /// MAX_PARTITIONS.update(3);
    /// assert_eq!(MAX_PARTITIONS.get(), stats_runtime::ENABLED.then_some(7));
    /// ```
    Max, "largest", rank_of_max, read_max
}

extremum! {
    /// The smallest case seen, as an `i64`.
    ///
    /// ```
    /// use stats_runtime::{Min, statistic};
    ///
    /// /// Lowest cost of an inlined call
    /// #[statistic(group = "inline")]
    /// static MIN_COST: Min;
    ///
    /// MIN_COST.update(25);
    /// MIN_COST.update(-15);
    /// assert_eq!(MIN_COST.get(), stats_runtime::ENABLED.then_some(-15));
    /// ```
    Min, "smallest", rank_of_min, read_min
}
