//! `assert_stats!`.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use crate::api::kinds::{Key, Keyed, Kind};
use crate::backend::storage::Mode;
use crate::data::snapshot::Snapshot;
use crate::format::DISABLED;

/// Asserts comparisons on a [`Snapshot`]. A failure shows each wrong number, and the whole table.
///
/// | Left side | Number |
/// | --- | --- |
/// | `NUM_FOLDED` | The value of a counter, maximum or minimum, or a gauge's level |
/// | `SIZES.max` | A part, named as in its flat key |
/// | `MISSED[Reason::Recursive]`, `RULES["x + 0"]` | The count of a key |
/// | `"fold.NUM_FOLDED"` | A flat key, for a static that is private |
///
/// The operator is `==`, `!=`, `<`, `<=`, `>` or `>=`, and the right side is any integer.
///
/// # Panics
///
/// If a comparison is false, if its number has no data, or if statistics are off. So that a test cannot pass without
/// checking anything, mark it [`#[stats_test]`](crate::stats_test).
///
/// ```
/// use stats_runtime::{Counter, assert_stats, capture, statistic};
///
/// #[statistic]
/// static NUM_FOLDED: Counter;
///
/// let ((), stats) = capture(|| NUM_FOLDED.add(2));
/// # if stats_runtime::ENABLED {
/// assert_stats!(stats, NUM_FOLDED == 2);
/// # }
/// ```
#[macro_export]
macro_rules! assert_stats {
    ($($arguments:tt)*) => {
        $crate::__private::assert_stats!($crate $($arguments)*)
    };
}

/// The macro expands to `Assertions::new(…)`, then `.part(…).compare(…)` or the like for each comparison, then `.finish()`.
#[doc(hidden)]
pub struct Assertions<'a> {
    snapshot: &'a Snapshot,
    failures: Vec<String>,
    /// The snapshot, or a statistic that was compared, is from a build without statistics.
    is_any_disabled: bool,
}

/// A number that is about to be compared, or why there is none.
#[doc(hidden)]
pub struct Subject<'a>(Assertions<'a>, Result<i128, String>);

/// The keys that a `Keyed<K>` takes.
#[doc(hidden)]
pub trait KeyOf<K: ?Sized> {
    fn name(&self) -> &str;
}

impl<K: Key> KeyOf<K> for K {
    #[inline]
    fn name(&self) -> &str {
        K::__NAMES[self.__index()]
    }
}

impl<T: AsRef<str> + ?Sized> KeyOf<str> for &T {
    #[inline]
    fn name(&self) -> &str {
        (*self).as_ref()
    }
}

#[doc(hidden)]
impl<'a> Assertions<'a> {
    #[inline]
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self { snapshot, failures: Vec::new(), is_any_disabled: snapshot.disabled }
    }

    #[inline]
    pub fn flat(self, key: &str) -> Subject<'a> {
        let number = self.snapshot.get(key).ok_or_else(|| "there is no such key, or it has no data".into());
        Subject(self, number)
    }

    /// An empty `part` is the statistic itself.
    pub fn part<K: Kind>(mut self, statistic: &K, part: &str) -> Subject<'a> {
        self.is_any_disabled |= statistic.meta().is_none();
        let value = self.snapshot.any_value(statistic);
        let listed = statistic.meta().and_then(|meta| self.snapshot.find(meta.group, meta.name, value.kind()));
        let number = match value.part(Some(part).filter(|part| !part.is_empty())) {
            Some(_) if listed.is_none() => Err(format!("this snapshot does not have that {}", value.kind())),
            Some(part) => part.number.ok_or_else(|| "it has no data".into()),
            None => {
                let parts: Vec<_> = value.parts().iter().filter_map(|part| part.suffix).collect();
                Err(format!("a {} has no such number; its parts are {parts:?}", value.kind()))
            }
        };
        Subject(self, number)
    }

    pub fn key<K: ?Sized, M: Mode>(mut self, statistic: &Keyed<K, M>, key: impl KeyOf<K>) -> Subject<'a>
    where
        Keyed<K, M>: Kind<Value = crate::data::value::Counts>,
    {
        let meta = crate::api::kinds::Inspect::meta(statistic);
        self.is_any_disabled |= meta.is_none();
        let count = match meta.and_then(|meta| self.snapshot.find(meta.group, meta.name, "keyed")) {
            Some(_) => Ok(self.snapshot.value(statistic).get(key.name()).into()),
            None => Err("this snapshot does not have that keyed statistic".into()),
        };
        Subject(self, count)
    }

    #[inline]
    #[track_caller]
    pub fn finish(self) {
        assert!(!self.is_any_disabled, "assert_stats! has nothing to check. {}", DISABLED.trim_end());
        assert!(self.failures.is_empty(), "assert_stats! failed:\n{}\n{}", self.failures.concat(), self.snapshot);
    }
}

#[doc(hidden)]
impl<'a> Subject<'a> {
    #[inline]
    pub fn compare(self, subject: &str, operator: &str, expected: i128) -> Assertions<'a> {
        let Self(mut assertions, actual) = self;
        let holds = actual.as_ref().is_ok_and(|actual| match operator {
            "==" => *actual == expected,
            "!=" => *actual != expected,
            "<" => *actual < expected,
            "<=" => *actual <= expected,
            ">" => *actual > expected,
            _ => *actual >= expected,
        });
        if !holds {
            let actual = actual.map_or_else(|reason| reason, |actual| actual.to_string());
            assertions.failures.push(format!("  expected: {subject} {operator} {expected}\n    actual: {actual}\n"));
        }
        assertions
    }
}
