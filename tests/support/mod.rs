//! What the tests share. `cargo test` runs once off and once on, and each test checks the mode that it runs in.
//!
//! To test a whole program, add it to `tests/crates/programs`, then:
//!
//! ```ignore
//! let program = Package::program("reporter").build(); // on if this test run is on
//! let output = program.command().env("RUST_STATS", "json").arg("count").succeeds();
//! ```
#![allow(dead_code, unused_imports, reason = "each test binary uses a part of this module")]

#[cfg(not(in_process_only))]
mod package;
mod process;
mod record;

use std::path::{Path, PathBuf};

#[cfg(not(in_process_only))]
pub use package::{HOST, Package};
pub use process::{Output, Program, Run};
pub use record::Record;

/// `Some(value)` when statistics are on: what `Snapshot::get` and `Max::get` return.
pub fn if_on<T>(value: T) -> Option<T> {
    stats_runtime::ENABLED.then_some(value)
}

/// `value` when statistics are on, else zero or empty: what `Counter::get` returns, and what a report holds.
pub fn when_on<T: Default>(value: T) -> T {
    if_on(value).unwrap_or_default()
}

/// What some work counted, as `name=count`, in the order of the keys.
pub fn counts_of(work: impl FnOnce()) -> String {
    let ((), stats) = stats_runtime::capture(work);
    let counted = stats.iter().filter_map(|it| Some((it.name(), stats.get(&it.key()).filter(|count| *count > 0)?)));
    counted.map(|(name, count)| format!("{name}={count}")).collect::<Vec<_>>().join(" ")
}

/// The absolute form of a path within `tests/`.
pub fn in_tests(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(path)
}

/// The text of a file.
#[track_caller]
pub fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The entries of a folder in order, or none if it does not exist.
pub fn files_in(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    if !folder.as_ref().exists() {
        return Vec::new();
    }
    let entries = std::fs::read_dir(folder).unwrap();
    let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

/// Doubles its body once for each `x`, which declares the statics in it that many times over.
#[allow(unused_macros, reason = "each test binary uses a part of this module")]
macro_rules! doubled {
    ([] $body:block) => { $body };
    ([x $($rest:tt)*] $body:block) => {{ doubled!([$($rest)*] $body); doubled!([$($rest)*] $body); }};
}
pub(crate) use doubled;
