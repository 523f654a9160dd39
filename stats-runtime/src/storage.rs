//! The contract between the kinds and the backends.
//!
//! To a backend, a statistic is a row of *words*. A word is either a sum, which [`Storage::add`] increases, or an
//! extreme, which keeps the highest rank given to [`Storage::raise`]. Kinds decide what their words mean.

#[cfg(feature = "alloc")]
use crate::snapshot::Value;

/// Selects the storage of a kind.
pub trait Mode: 'static {
    type Storage: Storage;
}

/// Where one static keeps its words.
pub trait Storage: Sync + 'static {
    /// If false, every method does nothing, and work that only feeds them can be skipped.
    const LIVE: bool;

    fn add(&self, word: usize, amount: u64);

    /// Adds one, with one instruction fewer than `add`.
    fn inc(&self, word: usize);

    fn raise(&self, word: usize, rank: u64);

    /// Gives `interpret` the program's totals for this static.
    fn read<T>(&self, interpret: impl FnOnce(&dyn Reading) -> T) -> T;
}

/// The words of one static at one moment.
pub trait Reading {
    /// Visits the words that are not zero, in order. An extreme reads as its rank plus one.
    fn each(&self, visit: &mut dyn FnMut(usize, u128));

    fn word(&self, word: usize) -> u128 {
        let mut found = 0;
        self.each(&mut |index, value| {
            if index == word {
                found = value;
            }
        });
        found
    }

    /// A sum, saturated.
    fn sum(&self, word: usize) -> u64 {
        saturate(self.word(word))
    }

    /// The highest rank that an extreme was given.
    fn rank(&self, word: usize) -> Option<u64> {
        self.word(word).checked_sub(1).map(saturate)
    }
}

pub fn saturate(sum: u128) -> u64 {
    u64::try_from(sum).unwrap_or(u64::MAX)
}

/// The reading of a statistic that was never updated.
pub struct Untouched;

impl Reading for Untouched {
    fn each(&self, _: &mut dyn FnMut(usize, u128)) {}
}

/// What a backend needs to know about a kind.
pub struct Shape {
    /// The number of words.
    pub width: usize,
    /// The first this many words are extremes, and the rest are sums.
    #[cfg_attr(feature = "std", allow(dead_code, reason = "tables mark their own extremes"))]
    pub extremes: usize,
    #[cfg(feature = "alloc")]
    pub value: fn(&dyn Reading) -> Value,
}
