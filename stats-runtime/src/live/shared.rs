//! The engine without `std`: each word is one atomic that all threads and interrupt handlers share.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use super::atomic::Ordering::Relaxed;
use super::atomic::{AtomicU8, AtomicU64};
#[cfg(feature = "alloc")]
use super::listing::Listing;
use super::{Site, registry};
#[cfg(feature = "alloc")]
use crate::snapshot::{Shared, Value};
use crate::storage::Reading;

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_words {
    ($kind:ty) => {{
        type __StatsWords = [$crate::__private::Word; <$kind as $crate::__private::Declare>::BLUEPRINT.width()];
        static __STATS_WORDS: __StatsWords = $crate::__private::Words::zeroed();
        $crate::__private::Words::new(&__STATS_WORDS)
    }};
}

pub type Word = AtomicU64;

pub struct Words {
    words: &'static [Word],
    /// An extreme holds its rank plus one. For the highest rank that does not fit, so it sets its bit here.
    topped: AtomicU8,
}

impl Words {
    pub const fn zeroed<const WIDTH: usize>() -> [Word; WIDTH] {
        [const { Word::new(0) }; WIDTH]
    }

    pub const fn new(words: &'static [Word]) -> Self {
        Self { words, topped: AtomicU8::new(0) }
    }
}

impl Reading for &Site {
    fn each(&self, visit: &mut dyn FnMut(usize, u128)) {
        let topped = self.words.topped.load(Relaxed);
        for (index, word) in self.words.words.iter().enumerate() {
            if index < self.shape.extremes && topped >> index & 1 == 1 {
                visit(index, 1 << 64);
            } else if let value @ 1.. = word.load(Relaxed) {
                visit(index, value.into());
            }
        }
    }
}

pub fn start() {}

#[inline]
pub fn add(site: &Site, word: usize, amount: u64) {
    registry::register(site.this);
    if let Some(word) = site.words.words.get(word) {
        let _ = word.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(amount)));
    }
}

#[inline]
pub fn inc(site: &Site, word: usize) {
    add(site, word, 1);
}

#[inline]
pub fn raise(site: &Site, word: usize, rank: u64) {
    registry::register(site.this);
    if rank == u64::MAX {
        site.words.topped.fetch_or(1 << word, Relaxed);
    } else if let Some(word) = site.words.words.get(word) {
        word.fetch_max(rank + 1, Relaxed);
    }
}

pub fn read(site: &Site) -> impl Reading {
    site
}

#[cfg(feature = "alloc")]
pub fn totals() -> Vec<(&'static Site, Value)> {
    registry::sites().map(|site| (site, (site.shape.value)(&site))).collect()
}

pub fn reset() {
    for site in registry::sites() {
        site.words.topped.store(0, Relaxed);
        site.words.words.iter().for_each(|word| word.store(0, Relaxed));
    }
}

/// There is no lock to keep a cache behind.
#[cfg(feature = "alloc")]
pub fn cached_listing(_: impl Fn(&Listing) -> bool, make: fn() -> Listing) -> Shared<Listing> {
    Shared::new(make())
}
