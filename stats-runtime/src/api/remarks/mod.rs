//! Making remarks.

#[cfg(feature = "std")]
pub mod destinations;

use crate::backend::{REMARKS, remarks as backend};
use crate::data::remark::RemarkKind;

/// Says why an optimization did or did not fire, as LLVM's `OptimizationRemark` does.
///
/// ```
/// # let (caller, callee, cost) = ("main", "parse", 400);
/// stats_runtime::remark!(
///     missed, pass: "inline", name: "TooCostly", function: caller,
///     loc: ("main.c", 7, 10),
///     "'{callee}' not inlined (cost={cost}, threshold={threshold})",
///     threshold = 337,
/// );
/// ```
///
/// | Part | Meaning |
/// | --- | --- |
/// | `passed`, `missed` or `analysis` | The [kind](RemarkKind) |
/// | `pass:` | A constant `&str`, which filters select by. It cannot depend on a generic parameter |
/// | `name:` | Which remark of the pass this is: any `Display` |
/// | `function:` | The function being compiled: any `Display`. The default is the name of the innermost [case](crate::case) |
/// | `loc:` | Optional: `(file, line, column)` in the input, or an `Option` of that |
/// | `hotness:` | Optional: how often that place runs |
/// | the message | A format string in which every value has a name. Names that are not given are captured |
///
/// Nothing is evaluated unless the remark will be delivered. When remarks are off, it is type-checked and leaves no
/// code or strings.
#[macro_export]
macro_rules! remark {
    ($($arguments:tt)*) => {
        $crate::__private::remark!($crate $($arguments)*)
    };
}

/// Whether such a remark, made on this thread, would be delivered. Use it to guard work that only a remark needs.
#[inline]
#[must_use]
pub fn remarks_enabled(kind: RemarkKind, pass: &str) -> bool {
    REMARKS && backend::is_wanted(kind, pass)
}

/// Runs `work`, and returns every remark that it made on this thread: none when remarks are off.
///
/// They still go wherever else they were asked for.
///
/// ```
/// let ((), remarks) = stats_runtime::capture_remarks(|| {
///     stats_runtime::remark!(passed, pass: "fold", name: "Folded", function: "f", "folded to {sum}", sum = 3);
/// });
/// # if stats_runtime::ENABLED {
/// assert_eq!(remarks[0].argument("sum"), Some("3"));
/// # }
/// ```
#[cfg(feature = "std")]
#[inline]
pub fn capture_remarks<T>(work: impl FnOnce() -> T) -> (T, alloc::vec::Vec<crate::data::remark::Remark>) {
    backend::capture(work)
}
