//! Why a file is refused, and the limits past which it is.

use std::{fmt, io};

use crate::dataset::printable;

/// The limit on the size of one line, and of one JSON report. A file may hold any number of either.
pub const MAX_MEBIBYTES: usize = 64;
pub const MAX_BYTES: usize = MAX_MEBIBYTES << 20;

/// Why a file cannot be read. It displays as the text that follows the path, such as `:12: the report is truncated`.
#[derive(Debug)]
pub struct ReadError {
    line: Option<u64>,
    cause: String,
}

impl ReadError {
    pub fn at(line: u64, cause: impl Into<String>) -> Self {
        Self { line: Some(line), cause: cause.into() }
    }

    pub fn truncated(line: u64, evidence: &str) -> Self {
        Self::at(line, format!("the report is truncated: {evidence}; write it again, or leave the file out"))
    }

    pub fn advise(self, advice: &str) -> Self {
        Self { cause: format!("{}; {advice}", self.cause), ..self }
    }
}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        Self { line: None, cause: error.to_string() }
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, ":{line}: {}", self.cause),
            None => write!(f, ": {}", self.cause),
        }
    }
}

/// The start of some text, on one line and safe to print.
pub fn excerpt(line: &str) -> String {
    // Only the start matters, and the text may be long.
    let words = line.split_whitespace().take(40).collect::<Vec<_>>().join(" ");
    let mut characters = if line.contains('\n') { words.chars() } else { line.trim().chars() };
    let start: String = characters.by_ref().take(60).collect();
    let more = if characters.next().is_some() { "…" } else { "" };
    format!("`{}{more}`", printable(&start))
}
