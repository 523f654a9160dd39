use super::ranks::{rank_of_max, rank_of_min};
#[cfg(feature = "alloc")]
use super::ranks::{read_max, read_min};
use crate::backend::Switched;
use crate::backend::storage::{Mode, Storage, WordRow};
use crate::data::amount::Amount;
#[cfg(feature = "alloc")]
use crate::{
    backend::storage::{Readout, saturate},
    data::value::{Bucket, Distribution},
};

/// Each doubling has `1 << PRECISION` buckets, so a bucket's middle is within 6.25% of any value in it.
const PRECISION: u32 = 3;
const BUCKETS: usize = bucket(i64::MIN.unsigned_abs()) + 1;
const EXACT_IN_A_FLOAT: i64 = 1 << f64::MANTISSA_DIGITS;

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

kind!(Histogram => Histogram(Distribution), width: NEGATIVE + 1 + BUCKETS, extremes: 2);

impl<M: Mode> Histogram<M> {
    /// Adds one value.
    #[inline]
    pub fn record(&self, value: impl Amount) {
        let value = value.to_i64();
        let row = self.0.row();
        let is_usual = M::Storage::LIVE
            && (0..EXACT_IN_A_FLOAT).contains(&value)
            && row.has_reached(MIN, rank_of_min(value))
            && row.has_reached(MAX, rank_of_max(value));
        if is_usual {
            row.add(POSITIVE, value.unsigned_abs());
            row.inc(POSITIVE + 1 + quick_bucket(value));
        } else if M::Storage::LIVE {
            self.record_any(value);
        }
    }

    #[cold]
    #[inline(never)]
    fn record_any(&self, value: i64) {
        let row = self.0.row();
        let sign = if value < 0 { NEGATIVE } else { POSITIVE };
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
    fn interpret(words: &dyn Readout) -> Distribution {
        let mut result = Distribution { min: read_min(words, MIN), max: read_max(words, MAX), ..Default::default() };
        words.each(&mut |word, value| match word {
            MIN | MAX => {}
            POSITIVE => result.sum += value as i128,
            NEGATIVE => result.sum -= value as i128,
            _ => {
                let (low, high) = bounds(word);
                result.buckets.push(Bucket { low, high, count: saturate(value) });
            }
        });
        crate::data::sort_by(&mut result.buckets, |a, b| a.low.cmp(&b.low));
        result
    }
}

/// One more than the magnitude's exponent and leading fraction bits, as a float has them. So magnitudes below 16 have
/// a bucket each, with unused ones between them.
#[inline]
const fn bucket(magnitude: u64) -> usize {
    let Some(exponent) = magnitude.checked_ilog2() else { return 0 };
    let leading_bits = magnitude << (63 - exponent) >> (63 - PRECISION);
    ((exponent as usize) << PRECISION) + leading_bits as usize - (1 << PRECISION) + 1
}

/// The same bucket. Plain x86-64 converts to a float faster than it finds a leading bit.
#[inline]
fn quick_bucket(value: i64) -> usize {
    if !cfg!(all(target_arch = "x86_64", target_feature = "sse2")) {
        return bucket(value.unsigned_abs());
    }
    let top_bits = |float: f64| (float.to_bits() >> (f64::MANTISSA_DIGITS - 1 - PRECISION)) as usize;
    top_bits(value as f64).saturating_sub(top_bits(1.0) - 1)
}

/// The lowest and highest value that a word counts.
#[cfg(feature = "alloc")]
fn bounds(word: usize) -> (i64, i64) {
    let sign = if word > NEGATIVE { NEGATIVE } else { POSITIVE };
    let Some(bits) = (word - sign - 1).checked_sub(1) else { return (0, 0) };
    let exponent = bits >> PRECISION;
    let leading_bits = (bits % (1 << PRECISION) + (1 << PRECISION)) as u128;
    let low = (leading_bits << exponent >> PRECISION) as u64;
    let high = low + (1_u64 << exponent >> PRECISION).saturating_sub(1);
    if sign == NEGATIVE {
        (0_i64.saturating_sub_unsigned(high), 0_i64.saturating_sub_unsigned(low))
    } else {
        (low as i64, high as i64)
    }
}
