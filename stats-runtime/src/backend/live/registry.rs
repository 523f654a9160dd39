//! The list of statics. It takes no lock and no memory, so a static can join it from anywhere.

#![allow(unsafe_code)]

use core::ptr;

use super::Site;
use super::atomic::Ordering::{Acquire, Relaxed, Release};
use super::atomic::{AtomicBool, AtomicPtr, AtomicU32};

static NEWEST: AtomicPtr<Site> = AtomicPtr::new(ptr::null_mut());

/// A site's place in the list.
pub struct Link {
    claimed: AtomicBool,
    /// How many sites joined before this one.
    ordinal: AtomicU32,
    older: AtomicPtr<Site>,
}

impl Link {
    pub const fn new() -> Self {
        Self { claimed: AtomicBool::new(false), ordinal: AtomicU32::new(0), older: AtomicPtr::new(ptr::null_mut()) }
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
#[inline]
pub fn register(site: &'static Site) {
    if !site.link.is_claimed() {
        push(site);
    }
}

#[cold]
fn push(site: &'static Site) {
    if site.link.claimed.swap(true, Relaxed) {
        return;
    }
    let _ = NEWEST.fetch_update(Release, Acquire, |newest| {
        let ordinal = follow(newest).map_or(0, |older| older.link.ordinal.load(Relaxed) + 1);
        site.link.ordinal.store(ordinal, Relaxed);
        site.link.older.store(newest, Relaxed);
        Some(ptr::from_ref(site).cast_mut())
    });
}

/// Newest first.
pub fn sites() -> impl Iterator<Item = &'static Site> + Clone {
    core::iter::successors(follow(NEWEST.load(Acquire)), |site| follow(site.link.older.load(Relaxed)))
}

fn follow(link: *mut Site) -> Option<&'static Site> {
    // SAFETY: every link is null or was made from a `&'static Site`.
    unsafe { link.as_ref() }
}
