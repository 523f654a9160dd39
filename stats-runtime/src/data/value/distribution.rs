use alloc::vec::Vec;

use super::arithmetic::Arithmetic;

/// The value of a [`Histogram`](crate::Histogram).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Distribution {
    pub(crate) sum: i128,
    pub(crate) min: Option<i64>,
    pub(crate) max: Option<i64>,
    pub(crate) buckets: Vec<Bucket>,
}

/// The values of a [`Distribution`] that lie in one range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Bucket {
    /// The lowest value in the range.
    pub low: i64,
    /// The highest value in the range.
    pub high: i64,
    /// How many there were.
    pub count: u64,
}

impl Distribution {
    /// How many values were recorded.
    #[inline]
    #[must_use]
    pub fn count(&self) -> u64 {
        self.buckets.iter().fold(0, |count, bucket| count.saturating_add(bucket.count))
    }

    /// Their exact sum.
    #[inline]
    #[must_use]
    pub fn sum(&self) -> i128 {
        self.sum
    }

    /// The smallest value: `None` if there is none, and after [`since`](crate::Snapshot::since).
    #[inline]
    #[must_use]
    pub fn min(&self) -> Option<i64> {
        self.min
    }

    /// The largest value: `None` if there is none, and after [`since`](crate::Snapshot::since).
    #[inline]
    #[must_use]
    pub fn max(&self) -> Option<i64> {
        self.max
    }

    /// The average, or `None` if there is no value.
    #[inline]
    #[must_use]
    pub fn mean(&self) -> Option<f64> {
        (!self.buckets.is_empty()).then(|| self.sum as f64 / self.count() as f64)
    }

    /// The smallest value that a share `q` of all values do not exceed, to within 7%. The median is `quantile(0.5)`.
    ///
    /// `None` if there is no value, or if `q` is not between 0 and 1.
    #[inline]
    #[must_use]
    pub fn quantile(&self, q: f64) -> Option<i64> {
        if !(0.0..=1.0).contains(&q) {
            return None;
        }
        let count = self.count();
        // A product would round past its rank: 0.07 * 100.0 is more than 7.
        let reaches = |rank: u64| rank as f64 / count as f64 >= q;
        let mut seen = 0_u64;
        let bucket = self.buckets.iter().find(|bucket| {
            seen = seen.saturating_add(bucket.count);
            reaches(seen)
        })?;
        let low = self.min.map_or(bucket.low, |min| min.max(bucket.low));
        let high = self.max.map_or(bucket.high, |max| max.min(bucket.high));
        let middle = ((i128::from(low) + i128::from(high)) / 2) as i64;
        // The first and last values are known exactly.
        let exact = if reaches(1) { self.min } else { self.max.filter(|_| !reaches(count - 1)) };
        Some(exact.unwrap_or(middle))
    }

    /// The ranges that have values, in order.
    #[inline]
    #[must_use]
    pub fn buckets(&self) -> &[Bucket] {
        &self.buckets
    }

    #[inline]
    pub(super) fn combine(&mut self, other: &Self, arithmetic: &mut Arithmetic) {
        arithmetic.signed(&mut self.sum, other.sum);
        arithmetic.extreme(&mut self.min, other.min, i64::min);
        arithmetic.extreme(&mut self.max, other.max, i64::max);
        let order = |a: &Bucket, b: &Bucket| (a.low, a.high).cmp(&(b.low, b.high));
        arithmetic.by_key(&mut self.buckets, &other.buckets, order, |bucket| &mut bucket.count);
        self.buckets.retain(|bucket| bucket.count != 0);
    }
}
