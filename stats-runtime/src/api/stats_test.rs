//! What `#[stats_test]` expands to.

use core::panic::Location;

/// Fails the extra test that an attribute above `#[stats_test]` has made. The arguments say where `#[stats_test]` is.
///
/// The harness calls a test from the place of the attribute that made it. That is `#[stats_test]` itself for our test,
/// and for the extra one it is right above, or earlier on the same line. A call by hand is in neither place, since it is
/// indented inside another function.
#[doc(hidden)]
#[inline]
#[track_caller]
pub fn refuse_second_test(file: &str, line: u32, column: u32) {
    let caller = Location::caller();
    let is_above = caller.line() < line && caller.column() == column;
    let is_before = caller.line() == line && caller.column() < column;
    assert!(
        caller.file() != file || !(is_above || is_before),
        "this attribute and the `#[stats_test]` after it each make a test: \
         remove `#[test]`, or put `#[stats_test]` above another framework's attribute"
    );
}
