//! The contract between the kinds and the backends.
//!
//! To a backend, a statistic is a row of *words*. A word is either a sum, which [`WordRow::add`] increases, or an extreme,
//! which keeps the highest rank given to [`WordRow::raise`]. Kinds decide what their words mean.

use core::fmt::Display;
use core::panic::Location;

use crate::data::declaration::Meta;
#[cfg(feature = "alloc")]
use crate::data::value::Value;

/// How many keys a `Keyed<str>` holds: 65,536, unless that is more than a `usize` holds.
pub const KEY_CAPACITY: usize = 1 << if usize::BITS > 16 { 16 } else { 10 };
/// How many its table of keys has room for before it first grows.
#[allow(dead_code, reason = "only a live build has the table")]
pub const STARTING_KEY_CAPACITY: usize = 256;

/// Selects the storage of a kind.
pub trait Mode: 'static {
    type Storage: Storage;
}

/// Where one static keeps its state.
pub trait Storage: Sync + 'static {
    /// If false, every method does nothing, and work that only feeds them can be skipped.
    const LIVE: bool;

    type Stopwatch: 'static;
    type Marks: Marks;

    /// The words that this thread updates now. It must not be kept beyond one update.
    fn row(&self) -> impl WordRow;

    /// Adds one to a word, unless a bisection refuses.
    #[inline(always)]
    fn attempt(&self, word: usize, _: Question<'_>, _describe: impl FnOnce(&mut Description<'_>)) -> bool {
        self.row().inc(word);
        true
    }

    /// Starts a call of a rewrite, unless a bisection refuses.
    fn open_rewrite(&self, question: Question<'_>, describe: impl FnOnce(&mut Description<'_>)) -> Option<Self::Marks>;

    /// Changes the level that all threads share.
    fn move_level(&self, change: impl Fn(i64) -> i64);

    /// The word that counts a run-time key, as `key_words` lays them out.
    fn word_of(&self, key: &str) -> usize;

    /// The program's total for a run-time key. It does not add the key.
    fn total_of(&self, key: &str) -> u64;

    fn start(&self) -> Self::Stopwatch;

    fn stop(stopwatch: &Self::Stopwatch, record: impl FnOnce(&Self, Lap));

    /// Gives `interpret` the program's totals for this static. They may lack the words past its width.
    fn read<T>(&self, interpret: impl FnOnce(&dyn Readout) -> T) -> T;

    /// Lists it at start-up.
    fn register(&self);

    fn meta(&self) -> Option<&Meta>;
}

/// What a bisection is told of an attempt.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub place: &'static Location<'static>,
    /// Of a keyed statistic.
    pub key: Option<&'a str>,
}

/// Takes the description of an attempt, which may be a temporary.
#[doc(hidden)]
pub struct Description<'a>(pub(crate) &'a mut dyn FnMut(&dyn Display));

impl Description<'_> {
    #[doc(hidden)]
    #[inline]
    pub fn set(&mut self, text: &(impl Display + ?Sized)) {
        self.0(&text);
    }
}

/// Each thread has one *mark*, which `fired` changes. A rewrite holds this value during its call. Closing or dropping it
/// puts the mark back as it was, so a call of `fired` belongs to the innermost rewrite alone.
pub trait Marks: Sized {
    fn set();

    /// Returns whether `set` was called since this value was made, other than in an inner rewrite.
    fn close(self) -> bool;
}

pub trait WordRow {
    fn add(&self, word: usize, amount: u64);

    /// Adds one, with fewer instructions than `add`.
    fn inc(&self, word: usize);

    fn raise(&self, word: usize, rank: u64);

    /// True only if `raise` would change nothing.
    #[inline(always)]
    fn has_reached(&self, _word: usize, _rank: u64) -> bool {
        false
    }
}

/// What one run of a timer adds.
#[derive(Clone, Copy, Default)]
pub struct Lap {
    /// Without what nested runs of the same timer have added already.
    pub total_ns: u64,
    /// Without the time in any nested timer.
    pub self_ns: u64,
}

impl Lap {
    pub const CALLS: usize = 0;
    pub const TOTAL: usize = 1;
    pub const SELF: usize = 2;

    /// Each word of a timer, and what this adds to it.
    #[inline]
    pub fn words(&self) -> [(usize, u64); 3] {
        [(Self::CALLS, 1), (Self::TOTAL, self.total_ns), (Self::SELF, self.self_ns)]
    }
}

/// The state of one static at one moment.
pub trait Readout {
    /// Visits the words that are not zero, in order. An extreme reads as its rank plus one.
    fn each(&self, visit: &mut dyn FnMut(usize, u128));

    /// The level and its peak, if it was ever moved.
    fn level(&self) -> Option<(i64, i64)> {
        None
    }

    /// The run-time key with this number.
    fn key(&self, _number: usize) -> Option<&'static str> {
        None
    }

    fn word(&self, word: usize) -> u128 {
        let mut found = 0;
        self.each(&mut |index, value| {
            if index == word {
                found = value;
            }
        });
        found
    }

    /// A sum, saturated.
    fn sum(&self, word: usize) -> u64 {
        saturate(self.word(word))
    }

    /// The highest rank that an extreme was given.
    fn rank(&self, word: usize) -> Option<u64> {
        self.word(word).checked_sub(1).map(saturate)
    }
}

#[inline]
pub fn saturate(sum: u128) -> u64 {
    u64::try_from(sum).unwrap_or(u64::MAX)
}

/// The reading of a statistic that was never updated.
pub struct Untouched;

impl Readout for Untouched {
    fn each(&self, _: &mut dyn FnMut(usize, u128)) {}
}

/// What a backend needs to know about a kind.
pub struct Shape {
    /// The number of words that are set aside at the start. Only a `Keyed<str>` uses more.
    pub width: usize,
    /// The first this many words, two at most, are extremes, and the rest are sums.
    #[cfg_attr(feature = "std", allow(dead_code, reason = "a table notes which of its slots are extremes"))]
    pub extremes: usize,
    /// It is neither generic nor inlined, so its code is the runtime's, and outlives the plugin that declares a static.
    #[cfg(feature = "alloc")]
    pub interpret: fn(&Shape, &dyn Readout) -> Value,
    /// For a `Keyed` with an enum: the name of each word.
    #[cfg(feature = "alloc")]
    pub variants: &'static [&'static str],
    /// For a rewrite: the path of a type that is declared in its function.
    #[cfg(feature = "alloc")]
    pub path: Option<LazyText>,
}

#[cfg(feature = "alloc")]
impl Shape {
    #[inline]
    pub fn value(&self, words: &dyn Readout) -> Value {
        (self.interpret)(self, words)
    }
}

/// A type's name cannot be had in a constant, so a static has the function that gives it.
#[cfg(feature = "alloc")]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "only a live build reads it")]
pub enum LazyText {
    From(fn() -> &'static str),
    Known(&'static str),
}

#[cfg(feature = "alloc")]
impl LazyText {
    #[allow(dead_code, reason = "only a live build reads it")]
    pub fn get(self) -> &'static str {
        match self {
            Self::From(function) => function(),
            Self::Known(text) => text,
        }
    }
}
