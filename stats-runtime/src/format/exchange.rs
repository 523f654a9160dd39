//! All that passes between the runtime and `cargo stats`, the *command*. The program that it runs is the *workload*.
//!
//! # Variables
//!
//! The command steers a workload through its environment alone. Users set the variables that start with `RUST_` too,
//! and the crate's front page describes those. The rest are private, and may change in any release.
//!
//! # Records and markers
//!
//! Each process writes one record, `NAME.json`, in the folder that [`DIR`] names, and may replace it as it runs. From its
//! start until its last record it keeps a *marker* there, the file `.NAME.started`, which holds the name of its [`CASE`]
//! if it has one. A marker without a record is a lost process.
//!
//! # Repeated reports
//!
//! A process that has flushed may print its counts again. LLVM's formats cannot name the process, so the later report
//! only starts with a row that says so: [`REPEAT_KEY`] in JSON, and [`REPEAT_DESCRIPTION`] in text.
//!
//! # Retries
//!
//! nextest may run a test again after it fails, and only its last try should count. So under the command, `NAME` ends in
//! `.TEST-tryN`. `TEST` is 16 hexadecimal digits that all tries of one test share, and `N` counts from 1. A process that
//! belongs to no test of nextest's is a first try. The command removes the files of earlier tries before it reads any.
//!
//! # Timeouts
//!
//! A signal handler would change how the workload behaves, and Windows has no signals. So [`TIME_IS_UP`] names a file
//! that the command creates when the time is up, and a thread in each process looks for it. That thread writes an
//! unfinished record with the totals alone, replaces it with one that has the cases too, and removes the marker. The
//! command ends the workload once no marker is left, or the folder has stopped changing.
//!
//! A process whose CPU time is limited also writes an unfinished record just before the system would end it.
//!
//! # The journal
//!
//! During a bisection, each process appends [`JournalLine`]s to the file that [`JOURNAL`] names. It writes each at once,
//! since a failing run may abort or be killed. An *attempt* is one call of `allow`, or of a rewrite. Keys and cases are spelled
//! as [`ALLOW`] needs them.

#![allow(missing_docs)]

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};

use super::json::JsonWriter;

pub const SWITCH: &str = "RUST_STATS";
pub const FILE: &str = "RUST_STATS_FILE";
pub const DIR: &str = "RUST_STATS_DIR";
pub const FILTER: &str = "RUST_STATS_FILTER";
pub const CASE: &str = "RUST_STATS_CASE";
pub const ALLOW: &str = "RUST_STATS_ALLOW";
pub const TRACE: &str = "RUST_STATS_TRACE";
pub const TRACE_THRESHOLD: &str = "RUST_STATS_TRACE_THRESHOLD";
pub const INTERVAL: &str = "RUST_STATS_INTERVAL";
pub const ON_SIGNAL: &str = "RUST_STATS_ON_SIGNAL";
pub const REMARKS: &str = "RUST_REMARKS";
pub const REMARKS_FILE: &str = "RUST_REMARKS_FILE";

/// The command sets this in every workload.
pub const UNDER_COMMAND: &str = "__CARGO_STATS";
/// The name of the test that a process belongs to. Under nextest, its own two variables say that.
pub const TEST: &str = "__CARGO_STATS_TEST";
pub const NEXTEST_BINARY: &str = "NEXTEST_BINARY_ID";
pub const NEXTEST_TEST: &str = "NEXTEST_TEST_NAME";
/// With the two above, these tell a test from the same one in another run, or in another round of a stress run.
pub const NEXTEST_RUN: &str = "NEXTEST_RUN_ID";
pub const NEXTEST_STRESS_ROUND: &str = "NEXTEST_STRESS_CURRENT";
pub const NEXTEST_TRY: &str = "NEXTEST_ATTEMPT";
pub const NEXTEST_PHASE: &str = "NEXTEST_TEST_PHASE";
/// The name of a test binary's file, if its `main` is libtest's. The test's children inherit it, but have other names.
pub const LIBTEST_FILE: &str = "__CARGO_STATS_LIBTEST_FILE";
pub const JOURNAL: &str = "__CARGO_STATS_JOURNAL";
pub const TIME_IS_UP: &str = "__CARGO_STATS_TIME_IS_UP";

pub use super::llvm::{REPEAT_DESCRIPTION, REPEAT_KEY};

pub const MARKER_SUFFIX: &str = ".started";
pub const BEFORE_TRY_NUMBER: &str = "-try";

/// A key or a case, as [`ALLOW`] spells it.
#[cfg_attr(not(feature = "_live"), inline)]
#[must_use]
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        if character.is_ascii_control() || "%,=@#|".contains(character) || at == 0 && text.starts_with("..") {
            let _ = write!(escaped, "%{:02X}", character as u8);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// What follows `#` in [`ALLOW`]: a hash of a process's arguments. A mask says which ones are left out of the hash,
/// because they vary between runs.
#[cfg_attr(not(feature = "_live"), inline)]
#[must_use]
pub fn process_name(words: &[u32], varying: u128) -> String {
    let kept = words.iter().zip(0..).filter(|(_, at)| varying.checked_shr(*at).unwrap_or(0) & 1 == 0);
    let hash = kept.fold(0_u32, |hash, (word, _)| (hash.rotate_left(5) ^ word).wrapping_mul(0x9e37_79b9));
    if varying == 0 { format!("{hash:x}") } else { format!("{hash:x}-{varying:x}") }
}

/// It displays as one line of JSON, without the line break.
pub enum JournalLine {
    /// A hash of each word of a process's folder and arguments, where a path is several words. It comes first.
    Process(Vec<u32>),
    Count(AttemptCount),
    /// The last attempt that a range of [`ALLOW`] allowed.
    Last(LoggedAttempt),
}

/// A process has made at least this many attempts with one counter in one case, and fewer than twice as many.
#[derive(Clone)]
pub struct AttemptCount {
    pub key: String,
    pub case: String,
    /// The [`process_name`] of its words, with none left out.
    pub command: String,
    pub process: u32,
    /// The thread that made the latest attempt.
    pub thread: u64,
    pub count: u64,
}

#[derive(Clone, PartialEq)]
pub struct LoggedAttempt {
    pub key: String,
    pub case: String,
    /// The case as people read it.
    pub title: String,
    /// The command line of the process.
    pub process: String,
    /// The attempts in the case up to and including this one, by key.
    pub counts: BTreeMap<String, u64>,
    /// Where `allow` is called in the Rust source.
    pub place: String,
    pub description: String,
}

impl fmt::Display for JournalLine {
    #[cfg_attr(not(feature = "_live"), inline)]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = JsonWriter::new(f);
        json.object(|json| match self {
            Self::Process(words) => json.key("process").array(|json| words.iter().for_each(|word| json.integer(*word))),
            Self::Count(AttemptCount { key, case, command, process, thread, count }) => {
                json.key("count").array(|json| {
                    for text in [key, case, command] {
                        json.text(text);
                    }
                    for number in [u64::from(*process), *thread, *count] {
                        json.integer(number);
                    }
                })
            }
            Self::Last(LoggedAttempt { key, case, title, process, counts, place, description }) => {
                json.key("last").array(|json| {
                    for text in [key, case, title, process, place, description] {
                        json.text(text);
                    }
                    json.object(|json| counts.iter().for_each(|(key, count)| json.key(key).integer(*count)));
                });
            }
        });
        json.finish()
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for JournalLine {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(AnyJournalLine)
    }
}

#[cfg(feature = "serde")]
struct AnyJournalLine;

#[cfg(feature = "serde")]
impl<'de> serde::de::Visitor<'de> for AnyJournalLine {
    type Value = JournalLine;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a line of the journal")
    }

    fn visit_map<A: serde::de::MapAccess<'de>>(self, mut line: A) -> Result<JournalLine, A::Error> {
        let sort = line.next_key()?;
        if sort == Some("process") {
            return line.next_value().map(JournalLine::Process);
        } else if sort == Some("count") {
            let (key, case, command, process, thread, count) = line.next_value()?;
            return Ok(JournalLine::Count(AttemptCount { key, case, command, process, thread, count }));
        }
        let (key, case, title, process, place, description, counts) = line.next_value()?;
        Ok(JournalLine::Last(LoggedAttempt { key, case, title, process, counts, place, description }))
    }
}
