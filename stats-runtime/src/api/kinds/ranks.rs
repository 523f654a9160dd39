//! An extreme keeps the highest rank that it is given. These turn numbers into ranks, and back.

use crate::backend::storage::Readout;

/// Ranks in which a larger number is higher.
#[inline]
pub const fn rank_of_max(value: i64) -> u64 {
    value as u64 ^ (1 << 63)
}

/// Ranks in which a smaller number is higher.
#[inline]
pub const fn rank_of_min(value: i64) -> u64 {
    !rank_of_max(value)
}

#[inline]
pub fn read_max(words: &dyn Readout, word: usize) -> Option<i64> {
    words.rank(word).map(|rank| (rank ^ (1 << 63)) as i64)
}

#[inline]
pub fn read_min(words: &dyn Readout, word: usize) -> Option<i64> {
    read_max(words, word).map(|inverted| !inverted)
}
