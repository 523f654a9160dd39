use core::fmt::Display;
use core::marker::PhantomData;
use core::panic::Location;

use crate::backend::Switched;
use crate::backend::storage::{KEY_CAPACITY, Mode, Question, Row, Storage, saturate};
use crate::data::amount::Amount;
#[cfg(feature = "alloc")]
use crate::{backend::storage::Reading, data::value::Counts};

/// An enum without fields, by whose variants a [`Keyed`] counts. Derive it: its items are not part of the API.
#[diagnostic::on_unimplemented(message = "`{Self}` is not a key", label = "add `#[derive(Key)]` to the enum")]
pub trait Key: 'static {
    #[doc(hidden)]
    const __NAMES: &'static [&'static str];

    #[doc(hidden)]
    fn __index(&self) -> usize;
}

/// A counter for each key: the variants of an enum that derives [`Key`](derive@crate::Key), or strings.
///
/// An enum key costs about as much as a plain counter. A string is hashed on each update, and copied once.
///
/// ```
/// use stats_runtime::{Key, Keyed, statistic};
///
/// #[derive(Key)]
/// enum Reason {
///     TooCostly,
///     Recursive,
/// }
///
/// /// Calls not inlined
/// #[statistic(group = "inline")]
/// static MISSED: Keyed<Reason>;
/// /// Rewrite rules fired
/// #[statistic(group = "rewrite")]
/// static RULES: Keyed<str>;
///
/// MISSED.inc(Reason::TooCostly);
/// RULES.add("x + 0", 2);
/// if stats_runtime::ENABLED {
///     assert_eq!(stats_runtime::snapshot().get("inline.MISSED.TooCostly"), Some(1));
///     assert_eq!(RULES.get("x + 0"), 2);
/// }
/// ```
#[repr(transparent)]
pub struct Keyed<K: ?Sized, M: Mode = Switched>(M::Storage, PhantomData<fn(&K)>);

kind!([K: Key,] Keyed<K, M> => Keyed(Counts), width: K::__NAMES.len(), extremes: 0);
kind!([] Keyed<str, M> => Keyed(Counts), width: FIRST_ZERO + ZEROS, extremes: 0);

/// After the words of the keys and the overflow, each key has one that counts how often it was given 0. A sum of 0
/// cannot tell that from never being given anything.
const FIRST_ZERO: usize = KEY_CAPACITY + 1;
/// Without `std` every word takes memory from the start, and no record is written for `--unhit` to read.
const ZEROS: usize = if cfg!(feature = "std") { KEY_CAPACITY } else { 0 };

impl<K: Key, M: Mode> Keyed<K, M> {
    /// Adds one to a key.
    #[inline]
    pub fn inc(&self, key: K) {
        self.0.row().inc(Self::word(&key));
    }

    /// Adds an amount to a key. A negative one adds nothing.
    #[inline]
    pub fn add(&self, key: K, amount: impl Amount) {
        self.0.row().add(Self::word(&key), amount.to_u64());
    }

    /// Asks whether to apply the rule with this key, and counts it if so, as [`Counter::allow`](crate::Counter::allow) does.
    ///
    /// A bisection names it as `group.name.key`.
    #[inline]
    #[must_use = "skip the transformation if this is false"]
    #[track_caller]
    pub fn allow(&self, key: K) -> bool {
        self.allow_with(key, || "")
    }

    /// The same as [`allow`](Self::allow), with a description that is made only if a bisection may show it.
    #[inline]
    #[must_use = "skip the transformation if this is false"]
    #[track_caller]
    pub fn allow_with<D: Display>(&self, key: K, describe: impl FnOnce() -> D) -> bool {
        let word = Self::word(&key);
        self.0.attempt(word, Question { place: Location::caller(), key: K::__NAMES.get(word).copied() }, |text| {
            text.set(&describe())
        })
    }

    /// A key's total over all threads, or 0 when off.
    #[must_use]
    pub fn get(&self, key: K) -> u64 {
        self.0.read(|words| words.sum(Self::word(&key)))
    }

    /// The bound keeps a hand-written `Key` out of other statistics' words. For a derived one it compiles to nothing.
    #[inline]
    fn word(key: &K) -> usize {
        key.__index().min(K::__NAMES.len().saturating_sub(1))
    }

    #[cfg(feature = "alloc")]
    fn interpret(words: &dyn Reading) -> Counts {
        let mut keys: alloc::vec::Vec<_> = K::__NAMES.iter().map(|name| ((*name).into(), 0)).collect();
        words.each(&mut |word, count| keys[word].1 = saturate(count));
        Counts::new(keys, 0)
    }
}

impl<M: Mode> Keyed<str, M> {
    /// How many different keys one static holds, over the life of the process.
    ///
    /// Later keys count together under `(other)`. Which keys fit depends on their order, so they are then noisy, and
    /// the gate judges the total. Without `alloc`, no key fits.
    pub const CAPACITY: usize = KEY_CAPACITY;

    /// Adds one to a key.
    #[inline]
    pub fn inc(&self, key: &str) {
        let word = self.0.word_of(key);
        self.0.row().inc(word);
    }

    /// Adds an amount to a key. A negative one adds nothing.
    ///
    /// With `std`, adding 0 lists the key, so that `cargo stats show --unhit` can tell that it never fired.
    #[inline]
    pub fn add(&self, key: &str, amount: impl Amount) {
        let word = self.0.word_of(key);
        match amount.to_u64() {
            0 if (0..ZEROS).contains(&word) => self.0.row().inc(FIRST_ZERO + word),
            amount => self.0.row().add(word, amount),
        }
    }

    /// Asks whether to apply the rule with this key, and counts it if so, as [`Counter::allow`](crate::Counter::allow) does.
    ///
    /// A bisection names it as `group.name.key`.
    #[inline]
    #[must_use = "skip the transformation if this is false"]
    #[track_caller]
    pub fn allow(&self, key: &str) -> bool {
        self.allow_with(key, || "")
    }

    /// The same as [`allow`](Self::allow), with a description that is made only if a bisection may show it.
    #[inline]
    #[must_use = "skip the transformation if this is false"]
    #[track_caller]
    pub fn allow_with<D: Display>(&self, key: &str, describe: impl FnOnce() -> D) -> bool {
        let word = self.0.word_of(key);
        self.0.attempt(word, Question { place: Location::caller(), key: Some(key) }, |text| text.set(&describe()))
    }

    /// A key's total over all threads: 0 when off, and for a key that did not fit.
    #[must_use]
    pub fn get(&self, key: &str) -> u64 {
        let mut found = 0;
        self.0.read(|words| {
            words.each(&mut |word, count| {
                if words.key(word) == Some(key) {
                    found = saturate(count);
                }
            });
        });
        found
    }

    #[cfg(feature = "alloc")]
    fn interpret(words: &dyn Reading) -> Counts {
        let (mut counts, mut overflow) = (alloc::vec::Vec::new(), 0);
        let mut counted = [false; KEY_CAPACITY];
        words.each(&mut |word, count| match word {
            ..KEY_CAPACITY => {
                counted[word] = true;
                counts.push((word, saturate(count)));
            }
            KEY_CAPACITY => overflow = saturate(count),
            _ => counts.extend((!counted[word - FIRST_ZERO]).then_some((word - FIRST_ZERO, 0))),
        });
        let keys = counts.into_iter().filter_map(|(word, count)| Some((words.key(word)?.into(), count)));
        Counts::new(keys.collect(), overflow)
    }
}
