//! When this command may have been running one of the user's programs: at any time since it started, apart from builds.
//!
//! One command may run several workloads or commits, and any of them could fill a cache for a later one.

use std::ops::Range;
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::SystemTime;

use anyhow::Result;

use super::files::file_time;

static STARTED: OnceLock<SystemTime> = OnceLock::new();
static BUILDS: Mutex<Vec<Range<SystemTime>>> = Mutex::new(Vec::new());

pub fn note_start() {
    STARTED.get_or_init(SystemTime::now);
}

/// Calls `build`, and notes that no program ran meanwhile.
pub fn while_building<T>(build: impl FnOnce() -> Result<T>) -> Result<T> {
    // The time that a file gets lags a little behind the clock. So the start is by the clock, which is later than any file
    // of the previous run. The end is a file's time, which is no later than any file of the next run.
    let start = SystemTime::now();
    let built = build();
    let end = file_time().unwrap_or(start);
    BUILDS.lock().unwrap_or_else(PoisonError::into_inner).push(start..end);
    built
}

/// Whether a run may have written a file that has this time.
pub fn is_during_a_run(time: SystemTime) -> bool {
    let builds = BUILDS.lock().unwrap_or_else(PoisonError::into_inner);
    STARTED.get().is_some_and(|started| time > *started) && !builds.iter().any(|build| build.contains(&time))
}
