//! Where remarks go: what the `RUST_REMARKS` variables do, and sinks.
//!
//! A *filter* is `1` for every remark, `0` for none, or a list such as `missed=inline;passed`: kinds, each with an
//! optional regex that the pass must match. A bad one gives a warning, and lets everything through.
//!
//! When remarks are off, asking for them prints one line that says how to turn them on.

use std::path::Path;

use crate::backend::remarks as backend;
pub use crate::data::remark::{Location, Sink};

/// Prints the remarks that pass a filter on standard error. The same as `RUST_REMARKS`.
#[inline]
pub fn print(filter: &str) {
    backend::print(filter);
}

/// Appends remarks to a file as LLVM's YAML: all of them, unless [`print()`] has a filter. The same as
/// `RUST_REMARKS_FILE`.
///
/// `%p` in the path is the process id, and `-` is standard output. A relative path is resolved now.
pub fn to_file(path: impl AsRef<Path>) {
    backend::to_file(path.as_ref());
}

/// Hands the remarks that pass a filter to the program's own code, in place of any earlier sink.
///
/// ```
/// use stats_runtime::{Remark, remarks};
///
/// remarks::to_sink("missed", |remark: &Remark| eprintln!("note: in {}: {}", remark.function(), remark.message()));
/// ```
#[track_caller]
pub fn to_sink(filter: &str, sink: impl Sink) {
    backend::to_sink(filter, sink);
}
