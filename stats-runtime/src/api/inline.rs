//! Counters that are declared where they are used, so that any branch is counted in one line.
//!
//! ```
//! use stats_runtime::inline::{attempt, count};
//!
//! let mut rules = vec!["a {}", "a {}", "b {}"];
//! count!(RULES_VISITED, rules.len(), group = "minify");
//! rules.dedup_by(|rule, last| rule == last && attempt!(RULES_MERGED, group = "minify", describe = rule));
//!
//! assert_eq!(stats_runtime::snapshot().get("minify.RULES_MERGED"), stats_runtime::ENABLED.then_some(1));
//! ```
//!
//! Each macro takes a name, and the options of [`#[statistic]`](crate::statistic). The name is not a Rust item: read
//! the count by its key, `group.name`.
//!
//! # One name at several places
//!
//! Places with one key are one statistic. Their counts add up, and a bisection numbers their attempts in one series.
//! The default group is the module's path, so places in different modules need the same `group`. Any other option need
//! be given at one place only, except for `describe`, which belongs to its own place.

// `#[macro_export]` puts a macro in the crate's root, where `use stats_runtime::*` would bring it to clash with a
// user's own `count!`. So each has a long name there, and its real name here.

/// Adds one, or an amount, to a [`Counter`](crate::Counter) that it declares.
///
/// ```
/// use stats_runtime::inline::count;
///
/// for word in ["", "four"] {
///     match word {
///         "" => count!(EMPTY, group = "words"),
///         _ => count!(BYTES, word.len(), group = "words", unit = bytes),
///     }
/// }
/// # assert_eq!(stats_runtime::snapshot().get("words.BYTES"), stats_runtime::ENABLED.then_some(4));
/// ```
///
/// The [amount](crate::Amount) comes before the options. When statistics are off, it is type-checked but not evaluated.
/// `noisy` alone is always the option: to add a variable of that name, write `(noisy)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __stats_count {
    ($($arguments:tt)*) => {
        $crate::__private::count!($crate $($arguments)*)
    };
}

/// Asks whether to make a transformation, and counts it if so, in a [`Counter`](crate::Counter) that it declares.
///
/// ```
/// use stats_runtime::inline::attempt;
///
/// let mut sum = String::from("x + 0");
/// if sum.ends_with(" + 0") && attempt!(ADD_ZERO, group = "fold", better = higher, describe = sum) {
///     sum.truncate(1);
/// }
/// # assert_eq!(sum, "x");
/// ```
///
/// Like [`Counter::allow_with`](crate::Counter::allow_with), it is `true` unless `cargo stats bisect` or `worth` refuses,
/// so ask last, once nothing else can stop the change. `describe = …` is any `Display`. It is borrowed, and is evaluated
/// only if a bisection may show it.
#[doc(hidden)]
#[macro_export]
macro_rules! __stats_attempt {
    ($($arguments:tt)*) => {
        $crate::__private::attempt!($crate $($arguments)*)
    };
}

#[doc(inline)]
pub use {__stats_attempt as attempt, __stats_count as count};
