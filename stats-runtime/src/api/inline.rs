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
//! the count by its key, `group.name`. They are in this module so that `use stats_runtime::*` brings no `count!` to clash
//! with your own.
//!
//! # One name at several places
//!
//! Places with one key are one statistic. Their counts add up, and a bisection numbers their attempts in one series.
//! The default group is the module's path, so places in different modules need the same `group`. Any other option need
//! be given at one place only, except for `describe`, which belongs to its own place.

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
/// `noisy` alone is always the option: to add a variable of that name, write `noisy as u64`.
pub use stats_macros::count;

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
pub use stats_macros::attempt;
