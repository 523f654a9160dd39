//! The storage of one live static.

#![allow(unsafe_code)]

use super::Slots;
use super::keys::Keys;
use super::level::Level;
use super::registry::{self, Link};
use crate::backend::blueprint::Blueprint;
use crate::backend::storage::{Reading, Shape};
use crate::data::declaration::Meta;

pub struct Site {
    pub(crate) slots: Slots,
    pub(crate) shape: &'static Shape,
    pub(super) link: Link,
    pub(crate) meta: Meta,
    pub(crate) level: Level,
    pub(crate) keys: Keys,
}

impl Site {
    /// The value of a static of a live kind. It must go nowhere else, since the site takes itself to live for ever.
    pub(crate) const fn in_kind<K>(blueprint: Blueprint<K>, slots: Slots, meta: Meta) -> K {
        let (link, level, keys) = const { (Link::new(), Level::new(), Keys::new()) };
        let site = Self { slots, shape: blueprint.shape, link, meta, level, keys };
        // SAFETY: a live kind is a transparent wrapper of `Site`, which has no destructor.
        unsafe { core::ptr::read(&raw const site as *const K) }
    }

    /// Kinds take `&self`, but the registry and a timer's guard keep references.
    #[inline]
    pub(crate) fn as_static(&self) -> &'static Self {
        // SAFETY: only the initializer of a `static` makes a site, through an item that is hidden from all else.
        unsafe { &*core::ptr::from_ref(self) }
    }

    /// Gives it slots, and then lists it, so that a listed site always has them.
    #[inline]
    pub(crate) fn enlist(&self) {
        if !self.link.is_claimed() {
            super::assign_slots(self);
            registry::register(self.as_static());
        }
    }

    /// All of its state, given its words.
    pub(crate) fn reading<'a>(&'a self, words: &'a dyn Reading) -> impl Reading + 'a {
        State { site: self, words }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn value(&self, words: &dyn Reading) -> crate::data::value::Value {
        (self.shape.value)(&self.reading(words))
    }
}

struct State<'a> {
    site: &'a Site,
    words: &'a dyn Reading,
}

impl Reading for State<'_> {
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
