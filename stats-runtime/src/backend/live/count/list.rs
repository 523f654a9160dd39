//! A list that takes no lock and no memory, so a static can join it from anywhere.

use super::atomic::Ordering::Relaxed;
use super::atomic::{AtomicBool, AtomicU32};
use super::static_ref::StaticRef;

/// Points to the newest item, from which each links to the next older.
pub struct List<T>(StaticRef<T>);

/// An item's place in the one list that it may join.
pub struct Link<T> {
    claimed: AtomicBool,
    /// How many items joined before this one.
    ordinal: AtomicU32,
    older: StaticRef<T>,
}

pub trait Linked: Sync + Sized + 'static {
    fn link(&self) -> &Link<Self>;
}

impl<T: Sync> Link<T> {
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

impl<T: Linked> List<T> {
    pub const fn new() -> Self {
        Self(StaticRef::empty())
    }

    /// Adds the item, unless it is there already.
    #[cold]
    pub fn add(&self, item: &'static T) {
        let link = item.link();
        let mut is_listed = link.claimed.swap(true, Relaxed);
        while !is_listed {
            let newest = self.0.get();
            link.ordinal.store(newest.map_or(0, |older| older.link().ordinal.load(Relaxed) + 1), Relaxed);
            link.older.set(newest);
            is_listed = self.0.replace(newest, item);
        }
    }

    /// Newest first.
    pub fn items(&self) -> impl Iterator<Item = &'static T> + Clone + use<T> {
        core::iter::successors(self.0.get(), |item| item.link().older.get())
    }
}
