//! The storage of one live static.

use super::engine;
use super::keys::Keys;
use super::level::Level;
use super::registry::{self, Link};
use crate::backend::storage::{KEY_CAPACITY, Lap, Reading, Row, Shape, Storage};
use crate::data::declaration::Meta;

pub struct Site {
    pub(super) words: engine::Words,
    /// Handles take `&self`, but the registry and the engine keep references.
    pub(super) this: &'static Site,
    pub(super) shape: &'static Shape,
    pub(super) link: Link,
    pub(super) meta: Meta,
    pub(super) level: Level,
    keys: Keys,
}

impl Site {
    pub(super) const fn new(this: &'static Site, shape: &'static Shape, words: engine::Words, meta: Meta) -> Self {
        Self {
            words,
            this,
            shape,
            link: const { Link::new() },
            meta,
            level: const { Level::new() },
            keys: const { Keys::new() },
        }
    }

    #[cfg(feature = "alloc")]
    pub(super) fn value(&self, words: &dyn Reading) -> crate::data::value::Value {
        (self.shape.value)(&State { site: self, words })
    }
}

impl Storage for Site {
    const LIVE: bool = true;

    type Stopwatch = engine::Stopwatch;

    #[inline]
    fn row(&self) -> impl Row {
        engine::row(self)
    }

    #[inline]
    fn move_level(&self, change: impl Fn(i64) -> i64) {
        registry::register(self.this);
        self.level.change(change);
    }

    fn word_of(&self, key: &str) -> usize {
        self.keys.word_of(key).unwrap_or(KEY_CAPACITY)
    }

    #[inline]
    fn start(&self, scratch: usize) -> Self::Stopwatch {
        engine::Stopwatch::start(self.this, scratch)
    }

    #[inline]
    fn stop(stopwatch: &Self::Stopwatch, record: impl FnOnce(&Self, Lap)) {
        record(stopwatch.site, stopwatch.stop());
    }

    fn read<T>(&self, interpret: impl FnOnce(&dyn Reading) -> T) -> T {
        interpret(&State { site: self, words: &engine::read(self) })
    }

    #[inline(never)]
    fn register(&self) {
        super::constructor::register(self.this);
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
