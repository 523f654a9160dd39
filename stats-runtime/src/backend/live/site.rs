//! The storage of one live static.

use super::counting;
use super::keys::Keys;
use super::level::Level;
use super::registry::{self, Link};
use crate::backend::storage::{KEY_CAPACITY, Lap, Reading, Row, Shape, Storage};
use crate::data::declaration::Meta;

pub struct Site {
    pub(super) slots: counting::Slots,
    pub(super) shape: &'static Shape,
    pub(super) link: Link,
    pub(super) meta: Meta,
    pub(super) level: Level,
    keys: Keys,
}

impl Site {
    pub(super) const fn new(shape: &'static Shape, slots: counting::Slots, meta: Meta) -> Self {
        Self {
            slots,
            shape,
            link: const { Link::new() },
            meta,
            level: const { Level::new() },
            keys: const { Keys::new() },
        }
    }

    /// Kinds take `&self`, but the registry and a timer's guard keep references.
    #[inline]
    #[allow(unsafe_code)]
    fn as_static(&self) -> &'static Self {
        // SAFETY: only the initializer of a `static` makes a site, through an item that is hidden from all else.
        unsafe { &*core::ptr::from_ref(self) }
    }

    /// Gives it slots, and then lists it, so that a listed site always has them.
    #[inline]
    pub(super) fn enlist(&self) {
        if !self.link.is_claimed() {
            counting::assign_slots(self);
            registry::register(self.as_static());
        }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn value(&self, words: &dyn Reading) -> crate::data::value::Value {
        (self.shape.value)(&State { site: self, words })
    }
}

impl Storage for Site {
    const LIVE: bool = true;

    type Stopwatch = counting::Stopwatch;

    #[inline(always)]
    fn row(&self) -> impl Row {
        counting::row(self)
    }

    #[cfg(feature = "std")]
    #[inline(always)]
    fn attempt<D: core::fmt::Display>(
        &self,
        place: &core::panic::Location<'_>,
        describe: Option<impl FnOnce() -> D>,
    ) -> bool {
        counting::attempt(self, place, describe)
    }

    #[inline]
    fn move_level(&self, change: impl Fn(i64) -> i64) {
        self.enlist();
        self.level.change(change);
    }

    fn word_of(&self, key: &str) -> usize {
        self.keys.word_of(key).unwrap_or(KEY_CAPACITY)
    }

    #[inline]
    fn start(&self) -> Self::Stopwatch {
        counting::Stopwatch::start(self.as_static())
    }

    #[inline]
    fn stop(stopwatch: &Self::Stopwatch, record: impl FnOnce(&Self, Lap)) {
        record(stopwatch.site, stopwatch.stop());
    }

    fn read<T>(&self, interpret: impl FnOnce(&dyn Reading) -> T) -> T {
        interpret(&State { site: self, words: &counting::read(self) })
    }

    #[inline(never)]
    fn register(&self) {
        super::constructor::register(self.as_static());
    }

    fn meta(&self) -> Option<&Meta> {
        Some(&self.meta)
    }
}

/// A site's words, with the rest of its state.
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

    fn key(&self, word: usize) -> Option<&'static str> {
        self.site.keys.key(word)
    }
}
