//! Cases as points of size and value, and the arithmetic on them that a fit and its bounds share.

use std::ops::Range;

pub const HIGHEST_EXPONENT: f64 = 30.0;

#[derive(Clone, Copy)]
pub struct Sample {
    pub size: f64,
    pub value: f64,
    /// The index of its case.
    pub case: usize,
}

/// A size and a value: those of a case, or the medians of a bin.
pub type SizedValue = (f64, f64);

/// `width` is the ratio of a bin's largest size to its least.
pub fn bins_of(samples: &[Sample], width: f64) -> Vec<Range<usize>> {
    let fewest = if samples.len() < 30 { 1 } else { 3 };
    let mut bins = Vec::new();
    let mut end = samples.len();
    while end > 0 {
        let least = (samples[end - 1].size / width).min(samples[end.saturating_sub(fewest)].size);
        let start = samples.partition_point(|it| it.size < least);
        bins.insert(0, start..end);
        end = start;
    }
    bins
}

pub fn middle(bin: &[Sample]) -> SizedValue {
    (median(bin.iter().map(|it| it.size)), median(bin.iter().map(|it| it.value)))
}

/// `size^k` above `from^k`. It is divided by `k`, so that it becomes a logarithm as `k` nears zero.
pub fn rise(from: f64, size: f64, k: f64) -> f64 {
    let k = if k.abs() < 1e-6 { 1e-6 } else { k };
    if from == 0.0 { size.powf(k) } else { (size.powf(k) - from.powf(k)) / k }
}

/// The exponent of the curve through the anchor and two points.
pub fn exponent(anchor: SizedValue, a: SizedValue, b: SizedValue) -> f64 {
    if anchor.0 == 0.0 || a.1 <= anchor.1 || b.1 <= a.1 {
        return (b.1.max(0.5) / a.1.max(0.5)).ln() / (b.0 / a.0).ln();
    }
    let mut low = 0.0;
    let mut high = HIGHEST_EXPONENT;
    while high - low > 1e-4 {
        let k = (low + high) / 2.0;
        let is_too_flat = rise(anchor.0, b.0, k) / rise(anchor.0, a.0, k) < (b.1 - anchor.1) / (a.1 - anchor.1);
        *(if is_too_flat { &mut low } else { &mut high }) = k;
    }
    high
}

/// The logarithm of their ratio. Counts are whole, so one more keeps a zero from being infinitely far.
pub fn distance(value: f64, expected: f64) -> f64 {
    ((value.max(0.0) + 1.0) / (expected.max(0.0) + 1.0)).ln()
}

/// Along a straight line on logarithmic axes.
pub fn interpolate(a: SizedValue, b: SizedValue, size: f64) -> f64 {
    (a.1.max(0.0) + 1.0) * (distance(b.1, a.1) * (size / a.0).ln() / (b.0 / a.0).ln()).exp() - 1.0
}

/// The median, or the lower of the two middle values.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    let middle = (values.len() - 1) / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
