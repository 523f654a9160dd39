//! The list of statics. It takes no lock and no memory, so a static can join it from anywhere.

use super::Site;
use super::atomic::Ordering::Relaxed;
use super::atomic::{AtomicBool, AtomicU32};
use super::static_ref::StaticRef;

static NEWEST: StaticRef<Site> = StaticRef::empty();

/// A site's place in the list.
pub struct Link {
    claimed: AtomicBool,
    /// How many sites joined before this one.
    ordinal: AtomicU32,
    older: StaticRef<Site>,
}

impl Link {
    pub const fn new() -> Self {
        Self { claimed: AtomicBool::new(false), ordinal: AtomicU32::new(0), older: StaticRef::empty() }
    }

    #[inline]
    pub fn is_claimed(&self) -> bool {
        self.claimed.load(Relaxed)
    }

    pub fn ordinal(&self) -> usize {
        self.ordinal.load(Relaxed) as usize
    }
}

/// Adds the site, unless it is there already.
#[cold]
pub fn register(site: &'static Site) {
    let mut is_listed = site.link.claimed.swap(true, Relaxed);
    while !is_listed {
        let newest = NEWEST.get();
        site.link.ordinal.store(newest.map_or(0, |older| older.link.ordinal.load(Relaxed) + 1), Relaxed);
        site.link.older.set(newest);
        is_listed = NEWEST.replace(newest, site);
    }
}

/// Newest first.
pub fn sites() -> impl Iterator<Item = &'static Site> + Clone {
    core::iter::successors(NEWEST.get(), |site| site.link.older.get())
}
