use core::fmt::Display;
use core::marker::PhantomData;
use core::panic::Location;

use crate::backend::storage::{KEY_CAPACITY, Mode, Question, Storage, WordRow};
use crate::backend::{Switched, key_words};
use crate::data::amount::Amount;
#[cfg(feature = "alloc")]
use crate::{backend::storage::Readout, backend::storage::saturate, data::value::Counts};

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

kind!(
    [K: Key,] Keyed<K, M> => Keyed(Counts),
    width: K::__NAMES.len(), extremes: 0, variants: K::__NAMES, interpret: |shape, words| by_variant(shape.variants, words)
);
kind!(
    [] Keyed<str, M> => Keyed(Counts),
    width: key_words::WIDTH, extremes: 0, variants: &[], interpret: |_, words| <Keyed<str>>::interpret(words)
);

#[cfg(feature = "alloc")]
fn by_variant(variants: &[&'static str], words: &dyn Readout) -> Counts {
    let mut keys: alloc::vec::Vec<_> = variants.iter().map(|name| ((*name).into(), 0)).collect();
    words.each(&mut |word, count| keys[word].1 = saturate(count));
    Counts::new(keys, 0)
}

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
}

impl<M: Mode> Keyed<str, M> {
    /// How many different keys one static holds, over the life of the process.
    ///
    /// Memory grows with the keys in use, so a program with a few keys does not pay for the rest.
    ///
    /// Later keys count together under `(other)`. Which keys fit depends on their order, so the gate then exits with 2
    /// rather than judge them. Without `alloc`, no key fits.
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
        let amount = amount.to_u64();
        match key_words::zeros_of(word) {
            Some(zeros) if amount == 0 => self.0.row().inc(zeros),
            _ => self.0.row().add(word, amount),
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
        self.0.total_of(key)
    }

    #[cfg(feature = "alloc")]
    fn interpret(words: &dyn Readout) -> Counts {
        use alloc::vec::Vec;
        use key_words::Meaning;

        use crate::data::value::parts::OVERFLOW;

        // Words come in order, so `counted` is sorted, and a key's count comes before its zeros.
        let mut counted = Vec::new();
        let mut only_zero = Vec::new();
        let mut overflow = 0;
        let mut has_unlisted_keys = false;
        words.each(&mut |word, count| match key_words::meaning(word) {
            Meaning::Key(number) => counted.push((number, saturate(count))),
            Meaning::Zeros(number) => {
                if counted.binary_search_by_key(&number, |(counted, _)| *counted).is_err() {
                    only_zero.push((number, 0));
                }
            }
            Meaning::Overflow => overflow = saturate(count),
            Meaning::OverflowZeros => has_unlisted_keys = true,
        });
        counted.append(&mut only_zero);
        let mut keys = Vec::with_capacity(counted.len());
        for (number, count) in counted {
            if let Some(key) = words.key(number) {
                keys.push((key.into(), count));
            }
        }
        // It tells `--unhit` that the list of keys which never fired is not whole.
        if has_unlisted_keys && overflow == 0 && keys.iter().all(|(key, _)| key != OVERFLOW) {
            keys.push((OVERFLOW.into(), 0));
        }
        Counts::new(keys, overflow)
    }
}
