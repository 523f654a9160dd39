//! What one run of a bisection did. An *attempt* is one call of `Counter::allow`.
//!
//! Keys and cases are spelled as `RUST_STATS_ALLOW` needs them.

use serde::Deserialize;

#[derive(Default)]
pub struct Trial {
    /// How the command failed, if it did.
    pub failure: Option<String>,
    pub counts: Vec<Count>,
    /// The last attempt that each range of the setting allowed.
    pub lasts: Vec<Attempt>,
}

/// A process has made this many attempts with one counter in one case. It says so again before it has made twice as many.
#[derive(Clone, Deserialize)]
pub struct Count {
    pub key: String,
    pub case: String,
    /// The same for processes with the same arguments and folder.
    pub command: String,
    pub process: u32,
    pub thread: u64,
    pub count: u64,
}

#[derive(Clone, Deserialize, PartialEq)]
pub struct Attempt {
    pub key: String,
    pub case: String,
    /// The case as people read it.
    pub title: String,
    /// Its command line.
    pub process: String,
    /// The attempts in its case up to and including it, by key.
    pub counts: std::collections::BTreeMap<String, u64>,
    /// In the Rust source.
    pub place: String,
    pub description: String,
}
