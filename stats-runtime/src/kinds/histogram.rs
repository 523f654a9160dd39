use super::{rank_of_max, rank_of_min};
use crate::amount::Amount;
use crate::storage::{Mode, Row, Storage};
use crate::switch::Switched;
#[cfg(feature = "alloc")]
use crate::{
    storage::{Reading, saturate},
    value::{Bucket, Distribution},
};

/// Each doubling has `1 << PRECISION` buckets, so a bucket's middle is within 6.25% of any value in it.
const PRECISION: u32 = 3;
const BUCKETS: usize = bucket(i64::MIN.unsigned_abs()) + 1;

const MIN: usize = 0;
const MAX: usize = 1;
// Each sign has the sum of its magnitudes, followed by their buckets.
const POSITIVE: usize = 2;
const NEGATIVE: usize = POSITIVE + 1 + BUCKETS;

/// The distribution of `i64` values: an exact count, sum, minimum and maximum, and quantiles within 7%.
///
/// ```
/// use stats_runtime::{Histogram, statistic};
///
/// /// Instructions in a block
/// #[statistic(group = "cfg")]
/// static BLOCK_SIZES: Histogram;
///
/// for size in [3, 5, 400] {
///     BLOCK_SIZES.record(size);
/// }
/// assert_eq!(BLOCK_SIZES.get().quantile(0.5), stats_runtime::ENABLED.then_some(5));
/// ```
#[repr(transparent)]
pub struct Histogram<M: Mode = Switched>(M::Storage);

kind!([] Histogram<M> => Histogram(Distribution), width: NEGATIVE + 1 + BUCKETS, extremes: 2);

impl<M: Mode> Histogram<M> {
    /// Adds one value.
    #[inline]
    pub fn record(&self, value: impl Amount) {
        let value = value.to_i64();
        let sign = if value < 0 { NEGATIVE } else { POSITIVE };
        let row = self.0.row();
        row.raise(MIN, rank_of_min(value));
        row.raise(MAX, rank_of_max(value));
        row.add(sign, value.unsigned_abs());
        row.inc(sign + 1 + bucket(value.unsigned_abs()));
    }

    /// The distribution over all threads.
    #[cfg(feature = "alloc")]
    #[must_use]
    pub fn get(&self) -> Distribution {
        self.0.read(Self::interpret)
    }

    #[cfg(feature = "alloc")]
    fn interpret(words: &dyn Reading) -> Distribution {
        let mut result =
            Distribution { min: super::read_min(words, MIN), max: super::read_max(words, MAX), ..Default::default() };
        words.each(&mut |word, value| match word {
            MIN | MAX => {}
            POSITIVE => result.sum += value as i128,
            NEGATIVE => result.sum -= value as i128,
            _ => {
                let (low, high) = bounds(word);
                result.buckets.push(Bucket { low, high, count: saturate(value) });
            }
        });
        result.buckets.sort_unstable_by_key(|bucket| bucket.low);
        result
    }
}

/// Magnitudes below 16 have a bucket each.
#[inline]
const fn bucket(magnitude: u64) -> usize {
    let dropped_bits = (magnitude | 1 << PRECISION).ilog2() - PRECISION;
    ((dropped_bits as usize) << PRECISION) + (magnitude >> dropped_bits) as usize
}

/// The lowest and highest value that a word counts.
#[cfg(feature = "alloc")]
fn bounds(word: usize) -> (i64, i64) {
    let bucket = word - 1 - if word > NEGATIVE { NEGATIVE } else { POSITIVE };
    let dropped_bits = (bucket >> PRECISION).saturating_sub(1);
    let low = ((bucket - (dropped_bits << PRECISION)) as u64) << dropped_bits;
    let high = low + ((1 << dropped_bits) - 1);
    if word > NEGATIVE {
        (0_i64.saturating_sub_unsigned(high), 0_i64.saturating_sub_unsigned(low))
    } else {
        (low as i64, high as i64)
    }
}
