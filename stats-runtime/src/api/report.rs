//! Ask for a report from code, to give a program its own `--stats` flag.
//!
//! Each function does the same as an environment variable, and overrides it. The report is written once, when `main`
//! returns or panics or the program calls [`std::process::exit`]. Nothing here fails: a problem is one warning on
//! standard error, where the report then goes too.
//!
//! When statistics are off, asking for a report prints one line that says how to turn them on.
//!
//! ```
//! use stats_runtime::{Format, report};
//!
//! if std::env::args().any(|argument| argument == "--stats-json") {
//!     report::print(Format::Json);
//! }
//! ```

use core::time::Duration;
use std::path::Path;

use crate::backend::remarks as remark_backend;
use crate::backend::statistics::report as backend;
use crate::format::Format;

/// Asks for a report on standard error, or in the file given to [`to_file`]. The same as `RUST_STATS`.
#[inline]
pub fn print(format: Format) {
    backend::print(format);
}

/// Asks for the report to be appended to a file; `-` is standard output. The same as `RUST_STATS_FILE`.
///
/// The report is text unless [`print()`] says otherwise. A relative path is resolved now.
pub fn to_file(path: impl AsRef<Path>) {
    backend::to_file(path.as_ref());
}

/// Asks for one record file in a folder, under a name that no other process takes. The same as `RUST_STATS_DIR`.
///
/// Remarks that were asked for go there too. The folder is created if it is missing.
/// A relative path is resolved now.
pub fn to_dir(path: impl AsRef<Path>) {
    backend::to_dir(path.as_ref());
    remark_backend::to_dir(path.as_ref());
}

/// Keeps only the keys that match a regular expression, in text and JSON. The same as `RUST_STATS_FILTER`.
#[inline]
pub fn filter(pattern: &str) {
    backend::filter(pattern);
}

/// Puts the whole process in a [case](crate::case), around all its others. The same as `RUST_STATS_CASE`.
#[inline]
pub fn case(name: &str) {
    backend::case(name);
}

/// Chooses which calls of [`Counter::allow`](crate::Counter::allow) say yes. The same as `RUST_STATS_ALLOW`.
///
/// As in LLVM's `-debug-counter`, `"fold.NUM_FOLDED=0-41:50"` allows attempts 0 to 41 of that counter, and attempt 50.
/// They are numbered from this call on. When statistics are off, it does nothing.
#[inline]
pub fn allow(setting: &str) {
    backend::allow(setting);
}

/// Writes a trace for Perfetto or Chrome, with a span for each timer and case. The same as `RUST_STATS_TRACE`.
///
/// The file is replaced. `%p` in the path stands for the process id.
pub fn trace(path: impl AsRef<Path>) {
    backend::trace(path.as_ref());
}

/// Leaves shorter spans out of the trace. The same as `RUST_STATS_TRACE_THRESHOLD`.
#[inline]
pub fn trace_threshold(threshold: Duration) {
    backend::trace_threshold(threshold);
}

/// Rewrites the record this often while the program runs. The same as `RUST_STATS_INTERVAL`.
///
/// Call [`to_dir`] first. It starts a thread.
#[inline]
pub fn interval(interval: Duration) {
    backend::interval(interval);
}

/// Writes the report when a signal is about to end the process. The same as `RUST_STATS_ON_SIGNAL`.
///
/// It takes those of `SIGINT`, `SIGTERM`, `SIGXCPU` and `SIGABRT` that the program neither handles nor ignores, and
/// starts a thread. The process still ends by the signal.
#[inline]
pub fn on_signal() {
    backend::on_signal();
}

/// Obeys the `RUST_STATS` variables in a build that has only `always` statistics. Call it before the other functions.
///
/// When statistics are on, the variables are read before `main`, and this does nothing.
#[inline]
pub fn from_env() {
    backend::from_env();
}

/// Writes now what exit would, remarks too, for a program that is about to abort, `exec` or be killed.
///
/// If anything is counted afterwards, the next report has the new totals: it follows this one in a stream or file,
/// and replaces it in a record folder. If not, nothing more is written.
#[inline]
pub fn flush() {
    remark_backend::flush();
    backend::flush();
}
