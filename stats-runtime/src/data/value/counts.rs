use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::arithmetic::Arithmetic;

/// The value of a [`Keyed`](crate::Keyed).
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Counts {
    keys: Vec<(Cow<'static, str>, u64)>,
    overflow: u64,
}

impl Counts {
    /// The keys must be distinct.
    #[inline]
    pub(crate) fn new(mut keys: Vec<(Cow<'static, str>, u64)>, overflow: u64) -> Self {
        crate::data::sort_by(&mut keys, Ord::cmp);
        Self { keys, overflow }
    }

    /// The count of a string key, or of the variant with that name: 0 if there is none.
    #[inline]
    #[must_use]
    pub fn get(&self, key: &str) -> u64 {
        self.find(key).map_or(0, |(_, count)| count)
    }

    #[inline]
    pub(super) fn find(&self, key: &str) -> Option<(&str, u64)> {
        let index = self.keys.binary_search_by(|(known, _)| (**known).cmp(key)).ok()?;
        let (key, count) = &self.keys[index];
        Some((key, *count))
    }

    /// Each key and its count, sorted by key. An enum has all its variants, those at 0 too.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, u64)> {
        self.keys.iter().map(|(key, count)| (&**key, *count))
    }

    /// What was counted under keys that did not fit in [`Keyed::CAPACITY`](crate::Keyed::CAPACITY).
    #[inline]
    #[must_use]
    pub fn overflow(&self) -> u64 {
        self.overflow
    }

    /// The sum of all keys and the overflow, saturated.
    #[inline]
    #[must_use]
    pub fn total(&self) -> u64 {
        self.iter().fold(self.overflow, |total, (_, count)| total.saturating_add(count))
    }

    #[inline]
    pub(super) fn combine(&mut self, other: &Self, arithmetic: &mut Arithmetic) {
        arithmetic.by_key(&mut self.keys, &other.keys, |a, b| a.0.cmp(&b.0), |(_, count)| count);
        arithmetic.unsigned(&mut self.overflow, other.overflow);
    }
}
