//! What one run of a bisection did. An *attempt* is one call of `allow`, or of a rewrite.

use super::exchange::JournalLine;
pub use super::exchange::{AttemptCount, LoggedAttempt};

#[derive(Default)]
pub struct Trial {
    /// How the command failed, if it did.
    pub failure: Option<String>,
    /// The words of each process that made an attempt.
    pub processes: Vec<Vec<u32>>,
    pub counts: Vec<AttemptCount>,
    /// The last attempt that each range of the setting allowed.
    pub lasts: Vec<LoggedAttempt>,
}

impl Trial {
    pub fn new(failure: Option<String>, journal: &[u8]) -> Self {
        let mut trial = Self { failure, ..Self::default() };
        // A process that was killed may have left half a line.
        for line in journal.split(|byte| *byte == b'\n').flat_map(serde_json::from_slice) {
            match line {
                JournalLine::Process(words) => trial.processes.push(words),
                JournalLine::Count(count) => trial.counts.push(count),
                JournalLine::Last(attempt) => trial.lasts.push(attempt),
            }
        }
        trial
    }
}
