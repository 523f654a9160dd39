//! The storage of one live static.

#![allow(unsafe_code)]

use super::Slots;
use super::keys::Keys;
use super::level::GaugeState;
use super::list::{Link, Linked};
use super::static_ref::StaticRef;
use crate::backend::blueprint::Blueprint;
use crate::backend::storage::{Readout, Shape};
use crate::data::declaration::Meta;

pub struct Site {
    pub(crate) slots: Slots,
    pub(crate) shape: &'static Shape,
    pub(super) link: Link<Site>,
    /// If it may be unloaded, the copy that the registry has in its place. See `threads::copies`.
    pub(super) copy: StaticRef<Site>,
    pub(crate) meta: Meta,
    pub(crate) level: GaugeState,
    pub(crate) keys: Keys,
}

impl Site {
    /// The value of a static of a live kind. It must go nowhere else, since the site takes itself to live for ever.
    pub(crate) const fn in_kind<K>(blueprint: Blueprint<K>, slots: Slots, meta: Meta) -> K {
        let site = Self::new(slots, blueprint.shape, meta);
        // SAFETY: only `kind!` and `Rewrite` make a blueprint, each for a `repr(transparent)` wrapper of its storage.
        // The caller has checked that `K` is live, so that storage is a `Site`, which has no destructor.
        unsafe { core::ptr::read(&raw const site as *const K) }
    }

    pub(super) const fn new(slots: Slots, shape: &'static Shape, meta: Meta) -> Self {
        let (link, copy, level, keys) = const { (Link::new(), StaticRef::empty(), GaugeState::new(), Keys::new()) };
        Self { slots, shape, link, copy, meta, level, keys }
    }

    /// Kinds take `&self`, but the registry keeps a reference. It lasts only as long as the site's image does.
    #[inline]
    pub(super) fn as_static(&self) -> &'static Self {
        // SAFETY: a site is made only for the initializer of a `static`, through an item that is hidden from all else,
        // or as a copy that is never freed. What the runtime keeps beyond one call comes from `enlisted`, which gives
        // that copy for a static whose image may be unloaded.
        unsafe { &*core::ptr::from_ref(self) }
    }

    /// The site that holds its level and its keys.
    #[inline]
    pub(crate) fn or_copy(&self) -> &Self {
        self.copy.get().unwrap_or(self)
    }

    /// All of its state, given its words.
    pub(crate) fn reading<'a>(&'a self, words: &'a dyn Readout) -> impl Readout + 'a {
        SiteReadout { site: self, words }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn value(&self, words: &dyn Readout) -> crate::data::value::Value {
        self.shape.value(&self.reading(words))
    }
}

impl Linked for Site {
    #[inline]
    fn link(&self) -> &Link<Self> {
        &self.link
    }
}

struct SiteReadout<'a> {
    site: &'a Site,
    words: &'a dyn Readout,
}

impl Readout for SiteReadout<'_> {
    fn each(&self, visit: &mut dyn FnMut(usize, u128)) {
        self.words.each(visit);
    }

    fn level(&self) -> Option<(i64, i64)> {
        self.site.level.read()
    }

    fn key(&self, number: usize) -> Option<&'static str> {
        self.site.keys.text(number)
    }
}
