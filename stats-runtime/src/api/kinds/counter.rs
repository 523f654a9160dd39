use core::fmt::Display;
use core::panic::Location;

use crate::backend::Switched;
use crate::backend::storage::{Description, Mode, Question, Readout, Storage, WordRow};
use crate::data::amount::Amount;

/// How often something happened: a `u64` that only grows, and saturates.
///
/// ```
/// use stats_runtime::{Counter, statistic};
///
/// /// Number of uses rewritten
/// #[statistic(group = "sroa")]
/// static NUM_USES: Counter;
///
/// let uses = [vec![1, 2], vec![3]];
/// NUM_USES.inc();
/// NUM_USES.add(uses.len());
/// NUM_USES.add_with(|| uses.iter().flatten().count()); // not run when off
/// # assert_eq!(NUM_USES.get(), if stats_runtime::ENABLED { 6 } else { 0 });
/// ```
#[repr(transparent)]
pub struct Counter<M: Mode = Switched>(M::Storage);

kind!(Counter => Counter(u64), width: 1, extremes: 0);

impl<M: Mode> Counter<M> {
    /// Adds one.
    #[inline]
    pub fn inc(&self) {
        self.0.row().inc(0);
    }

    /// Adds an amount. A negative one adds nothing.
    #[inline]
    pub fn add(&self, amount: impl Amount) {
        self.0.row().add(0, amount.to_u64());
    }

    /// Adds an amount that is computed only when statistics are on.
    #[inline]
    pub fn add_with<A: Amount>(&self, amount: impl FnOnce() -> A) {
        if M::Storage::LIVE {
            self.add(amount());
        }
    }

    /// Asks whether to make a transformation, and counts it if so.
    ///
    /// The answer is yes unless `RUST_STATS_ALLOW` refuses, which is how `cargo stats bisect` finds the one
    /// transformation that breaks a program. Ask last, once nothing else can stop the change. When statistics are off,
    /// and without `std`, this is always true.
    ///
    /// ```
    /// # use stats_runtime::{Counter, statistic};
    /// #[statistic(group = "fold")]
    /// static NUM_FOLDED: Counter;
    ///
    /// let mut sum = String::from("x + 0");
    /// if sum.ends_with(" + 0") && NUM_FOLDED.allow() {
    ///     sum.truncate(1);
    /// }
    /// # assert_eq!(sum, "x");
    /// ```
    #[inline]
    #[must_use = "skip the transformation if this is false"]
    #[track_caller]
    pub fn allow(&self) -> bool {
        self.0.attempt(0, Question { place: Location::caller(), key: None }, |_| {})
    }

    /// The same as [`allow`](Self::allow), with a description that is made only if a bisection may show it.
    #[inline]
    #[must_use = "skip the transformation if this is false"]
    #[track_caller]
    pub fn allow_with<D: Display>(&self, describe: impl FnOnce() -> D) -> bool {
        self.0.attempt(0, Question { place: Location::caller(), key: None }, |text| text.set(&describe()))
    }

    /// The total over all threads, or 0 when off. It takes a lock, so keep it out of hot loops.
    #[must_use]
    pub fn get(&self) -> u64 {
        self.0.read(Self::interpret)
    }

    fn interpret(words: &dyn Readout) -> u64 {
        words.sum(0)
    }
}

/// What `attempt!` expands to. The closure of `allow_with` returns its description, so it could not give one that
/// borrows a temporary, as `format_args!` does. This closure lends it instead.
#[doc(hidden)]
#[inline]
#[must_use = "skip the transformation if this is false"]
#[track_caller]
pub fn allow_described(counter: &Counter, describe: impl FnOnce(&mut Description<'_>)) -> bool {
    counter.0.attempt(0, Question { place: Location::caller(), key: None }, describe)
}
