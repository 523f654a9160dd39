//! What `cargo stats bisect` needs to know of a run, as lines of JSON in a file that it names.
//!
//! Each line is written at once, since a failing run may abort or be killed.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::panic::Location;
use std::fs::File;

use super::rule::{COMMAND, Origin};
use crate::backend::live::{files, sys};
use crate::format::json::Json;

pub struct Journal(File);

impl Journal {
    pub fn open() -> Option<Self> {
        sys::open_to_append(sys::variable("__CARGO_STATS_JOURNAL")?.as_ref()).ok().map(Self)
    }

    /// At least this many attempts were made, the latest on this thread.
    pub fn count(&self, Origin { key, case, .. }: &Origin, count: u64) {
        let (key, case, command, process) = (Json::text(key), Json::text(case), &COMMAND.1, files::process_id());
        let thread = sys::thread_name();
        self.write(format!(r#"{{"count": [{key}, {case}, "{command}", {process}, {thread}, {count}]}}"#));
    }

    /// The last attempt that a rule allows.
    pub fn last(&self, start: &str, place: &Location<'_>, description: Option<&str>) {
        let start = start.split_once('\n').unwrap_or_default();
        let (place, description) = (format!("{place}"), description.unwrap_or_default());
        self.write(format!("{}, {}, {}, {}", start.0, Json::text(&place), Json::text(description), start.1));
    }

    fn write(&self, line: String) {
        let _ = sys::write_file(&self.0, (line + "\n").as_bytes());
    }
}

/// `counts` are the attempts that its rule has decided so far, by key.
pub fn start_of_last<'a>(origin: &Origin, counts: impl Iterator<Item = (&'a str, u64)>) -> String {
    // Two statics may share a key.
    let mut sums = BTreeMap::<_, u64>::new();
    counts.for_each(|(key, count)| *sums.entry(key).or_default() += count);
    let counts: Vec<_> = sums.into_iter().map(|(key, count)| format!("{}: {count}", Json::text(key))).collect();
    let [key, case, title, command_line] =
        [&origin.key, &origin.case, &origin.title, &COMMAND.0].map(|it| Json::text(it));
    let counts = counts.join(", ");
    format!("{{\"last\": [{key}, {case}, {title}, {command_line}\n{{{counts}}}]}}")
}
