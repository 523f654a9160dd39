//! The storage of one live static.

use super::engine;
use super::registry::Link;
use crate::meta::Meta;
use crate::storage::{Reading, Shape, Storage};

pub struct Site {
    pub(super) words: engine::Words,
    /// Handles take `&self`, but the registry and the engine keep references.
    pub(super) this: &'static Site,
    pub(super) shape: &'static Shape,
    pub(super) link: Link,
    pub(super) meta: Meta,
}

impl Storage for Site {
    const LIVE: bool = true;

    #[inline]
    fn add(&self, word: usize, amount: u64) {
        engine::add(self, word, amount);
    }

    #[inline]
    fn inc(&self, word: usize) {
        engine::inc(self, word);
    }

    #[inline]
    fn raise(&self, word: usize, rank: u64) {
        engine::raise(self, word, rank);
    }

    fn read<T>(&self, interpret: impl FnOnce(&dyn Reading) -> T) -> T {
        interpret(&engine::read(self))
    }
}
