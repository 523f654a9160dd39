//! Counting without `std`: each word is one atomic that all threads and interrupt handlers share.

use super::atomic::AtomicBool;
use super::atomic::Ordering::Relaxed;
#[cfg(feature = "alloc")]
use super::listing::{Extent, Listing};
use super::own_words::Word;
use super::{Site, registry};
use crate::backend::key_words;
use crate::backend::storage::{Marks, Readout, WordRow};
#[cfg(feature = "alloc")]
use crate::data::snapshot::Snapshot;

impl Readout for &Site {
    fn each(&self, visit: &mut dyn FnMut(usize, u128)) {
        let topped = self.slots.topped.load(Relaxed);
        for (index, word) in self.slots.words.iter().enumerate() {
            if index < self.shape.extremes && topped >> index & 1 == 1 {
                visit(index, 1 << 64);
            } else if let value @ 1.. = word.load(Relaxed) {
                visit(index, value.into());
            }
        }
        for (index, word) in annex(self) {
            if let value @ 1.. = word.load(Relaxed) {
                visit(index, value.into());
            }
        }
    }
}

/// There are no thread-locals, so there is one mark. That suits one thread and its interrupt handlers, which nest.
static MARK: AtomicBool = AtomicBool::new(false);

/// What the mark was when a rewrite began.
pub struct OuterMark(bool);

impl OuterMark {
    #[inline]
    pub fn save() -> Self {
        let outer = Self(MARK.load(Relaxed));
        MARK.store(false, Relaxed);
        outer
    }
}

impl Marks for OuterMark {
    #[inline]
    fn set() {
        MARK.store(true, Relaxed);
    }

    #[inline]
    fn close(self) -> bool {
        MARK.load(Relaxed)
    }
}

impl Drop for OuterMark {
    #[inline]
    fn drop(&mut self) {
        MARK.store(self.0, Relaxed);
    }
}

pub fn start() {}

/// Without `std` the library does no work of its own that could count.
#[inline]
pub fn is_in_own_work() -> bool {
    false
}

#[inline]
pub fn prepare_gauge() -> bool {
    true
}

/// Lists it, unless it is listed already. Nothing is unloaded here, so it is never copied.
#[inline]
pub fn enlisted(site: &Site) -> &'static Site {
    if !site.link.is_claimed() {
        registry::register(site.as_static());
    }
    site.as_static()
}

#[inline]
pub fn row(site: &Site) -> impl WordRow {
    enlisted(site);
    site
}

#[inline]
fn word_at(site: &Site, word: usize) -> Option<&'static Word> {
    site.slots.words.get(word).or_else(|| annex_word(site, word))
}

/// A word past the width of a `Keyed<str>` is kept with its key. Without `alloc` there are no keys.
#[inline]
fn annex_word(_site: &Site, word: usize) -> Option<&'static Word> {
    match key_words::meaning(word) {
        #[cfg(feature = "alloc")]
        key_words::Meaning::Key(number) if word >= key_words::WIDTH => _site.keys.count(number),
        _ => None,
    }
}

/// Each word past the width that has a key, with its index.
fn annex(site: &Site) -> impl Iterator<Item = (usize, &'static Word)> {
    (key_words::WIDTH..).map_while(|word| Some((word, annex_word(site, word)?)))
}

impl WordRow for &Site {
    #[inline]
    fn add(&self, word: usize, amount: u64) {
        if let Some(word) = word_at(self, word) {
            let _ = word.fetch_update(Relaxed, Relaxed, |sum| Some(sum.saturating_add(amount)));
        }
    }

    #[inline]
    fn inc(&self, word: usize) {
        self.add(word, 1);
    }

    #[inline]
    fn raise(&self, word: usize, rank: u64) {
        if rank == u64::MAX {
            self.slots.topped.fetch_or(1 << word, Relaxed);
        } else if let Some(word) = self.slots.words.get(word) {
            word.fetch_max(rank + 1, Relaxed);
        }
    }
}

pub fn read(site: &Site) -> impl Readout {
    site
}

pub fn read_sum(site: &Site, word: usize) -> u64 {
    word_at(site, word).map_or(0, |word| word.load(Relaxed))
}

#[cfg(feature = "alloc")]
pub fn snapshot() -> Snapshot {
    let listing = Listing::current(Extent::Program);
    let values = listing.sites().filter(|(site, _)| site.shape.width > 0).map(|(site, at)| (at, site.value(&site)));
    listing.snapshot(Extent::Program, values.collect())
}

pub fn reset_words() {
    for site in registry::sites() {
        site.slots.topped.store(0, Relaxed);
        for word in site.slots.words {
            word.store(0, Relaxed);
        }
        for (_, word) in annex(site) {
            word.store(0, Relaxed);
        }
    }
}
