//! A value as its separate numbers, or *parts*. LLVM's formats have one number to a key, so each part gets a *flat key*:
//! the statistic's key and the part's suffix, as in `fold.SIZES.max`.

use alloc::vec::Vec;

use super::{Counts, Value};

/// The key under which a `Keyed<str>` shows what did not fit.
pub const OVERFLOW: &str = "(other)";

/// One number of a value.
#[allow(missing_docs)]
pub struct Part<'a> {
    /// What follows the statistic's key, after a dot.
    pub suffix: Option<&'a str>,
    /// `None` for an extreme that was never updated. A decimal's number is in billionths.
    pub number: Option<i128>,
    /// Whether LLVM's formats list the part. They leave out what was never updated.
    pub has_data: bool,
}

impl Value {
    #[cfg_attr(not(feature = "_live"), inline)]
    pub(crate) fn parts(&self) -> Vec<Part<'_>> {
        let sum = |sum: u64| Some(i128::from(sum));
        let extreme = |extreme: Option<i64>| extreme.map(i128::from);
        let numbers: &[(&'static str, Option<i128>)] = match self {
            Self::Counter(count) => &[("", sum(*count))],
            Self::Max(value) | Self::Min(value) => &[("", extreme(*value))],
            Self::Gauge(level) => &[("", Some(level.current)), ("peak", extreme(level.peak))],
            Self::Ratio(fraction) => &[("part", sum(fraction.part)), ("whole", sum(fraction.whole))],
            Self::Histogram(values) => &[
                ("count", sum(values.count())),
                ("sum", Some(values.sum)),
                ("min", extreme(values.min)),
                ("max", extreme(values.max)),
            ],
            Self::Timer(timing) => {
                &[("calls", sum(timing.calls)), ("total_ns", sum(timing.total_ns)), ("self_ns", sum(timing.self_ns))]
            }
            Self::Keyed(counts) => return keys(counts),
            Self::Decimal(decimal) => &[("", Some(decimal.0))],
            Self::Unknown(_) => &[],
        };
        let updated = *self != self.blank();
        let part = |&(suffix, number): &(&'static str, Option<i128>)| Part {
            suffix: Some(suffix).filter(|suffix| !suffix.is_empty()),
            number,
            has_data: updated && number.is_some(),
        };
        numbers.iter().map(part).collect()
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    pub(crate) fn part(&self, suffix: Option<&str>) -> Option<Part<'_>> {
        // Listing every key to find one would make a look-up of each of them quadratic.
        if let (Self::Keyed(counts), Some(key)) = (self, suffix.filter(|key| *key != OVERFLOW)) {
            return counts.find(key).map(key_part);
        }
        self.parts().into_iter().find(|part| part.suffix == suffix)
    }

    #[cfg_attr(not(feature = "_live"), inline)]
    pub(crate) fn has_overflowed_keys(&self) -> bool {
        matches!(self, Self::Keyed(counts) if counts.overflow() != 0)
    }
}

#[cfg_attr(not(feature = "_live"), inline)]
fn keys(counts: &Counts) -> Vec<Part<'_>> {
    // A real key may be spelled like the overflow key. They share a row, so that no flat key is repeated.
    let overflow = Some(counts.overflow()).filter(|overflow| *overflow != 0);
    let overflow = overflow.map(|overflow| (OVERFLOW, overflow.saturating_add(counts.get(OVERFLOW))));
    let keys = counts.iter().filter(|(key, _)| overflow.is_none() || *key != OVERFLOW).chain(overflow);
    keys.map(key_part).collect()
}

#[inline]
fn key_part((key, count): (&str, u64)) -> Part<'_> {
    Part { suffix: Some(key), number: Some(count.into()), has_data: count != 0 }
}
