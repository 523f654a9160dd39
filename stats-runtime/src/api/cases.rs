//! Where counts go, said in a way that also compiles without `std`.

use core::fmt::Display;

use crate::backend::remarks::InCase;

/// Runs `work` as a *case*: a named piece of the work, such as an input, a function or a test.
///
/// A record then lists what each case counted, so `cargo stats` can say which one got worse. Cases nest, and those with
/// the same path of names are one. A [`remark!`](crate::remark) with no `function:` takes the innermost name.
///
/// ```
/// # use stats_runtime::{Counter, statistic};
/// #[statistic]
/// static NUM_FOLDED: Counter;
///
/// for function in ["main", "parse"] {
///     stats_runtime::case(function, || NUM_FOLDED.inc());
/// }
/// ```
///
/// The name is formatted, and the case kept, only if a record or remarks were asked for, or after
/// [`set_active`](crate::set_active). When off, and without `std`, this only runs `work`. For work that spreads over
/// threads, use [`Scope::named`](crate::Scope::named).
#[inline]
#[track_caller]
pub fn case<T>(name: impl Display, work: impl FnOnce() -> T) -> T {
    let _in_case = InCase::enter(&name);
    work()
}

/// Runs `work` so that its updates on this thread count nowhere. Without `std`, they count as usual.
///
/// A [`Gauge`](crate::Gauge) still moves, or its level would be wrong ever after. A scope that `work` enters counts
/// as usual, and one that it creates counts only for itself.
#[inline]
pub fn uncounted<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(feature = "std")]
    let _guard = super::scope::ScopeGuard::new(crate::backend::statistics::scope::leave());
    work()
}
