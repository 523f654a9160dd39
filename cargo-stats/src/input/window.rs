//! The unread part of a file, as far as it is in memory: whole lines, [cleaned](text::clean) and ended by `\n` alone.

use std::io::{self, BufRead, Read};
use std::sync::LazyLock;

use regex::Regex;

use super::fault::{MAX_BYTES, MAX_MEBIBYTES, ReadError};
use super::text;

/// A bare carriage return starts a line too, as after a progress bar.
static LINE_ENDING: LazyLock<Regex> = LazyLock::new(|| Regex::new("\r+\n|\r").expect("the pattern is valid"));

pub struct LineBuffer<R> {
    input: R,
    /// The least that is read at once.
    step: usize,
    text: String,
    start: usize,
    /// The number of the line that `rest` starts in.
    pub line: u64,
    /// The limit on the size of a line, and of a JSON value. A file with a record has no limit, since we write records
    /// of any size.
    pub limit: usize,
}

impl<R: BufRead> LineBuffer<R> {
    pub fn new(input: R, step: usize) -> Self {
        Self { input, step, text: String::new(), start: 0, line: 1, limit: MAX_BYTES }
    }

    pub fn rest(&self) -> &str {
        &self.text[self.start..]
    }

    pub fn advance(&mut self, length: usize) {
        self.line += line_breaks(&self.rest()[..length]);
        self.start += length;
    }

    /// All that is left of the file.
    pub fn whole(&mut self) -> Result<&str, ReadError> {
        while self.extend()? {}
        Ok(self.rest())
    }

    /// Reads more. It at least doubles the unread text, so that parsing that again after each call takes linear time.
    /// Returns false at the end of the file.
    pub fn extend(&mut self) -> Result<bool, ReadError> {
        self.text.drain(..std::mem::take(&mut self.start));
        let mut bytes = Vec::with_capacity(self.step);
        self.input.by_ref().take(self.step.max(self.text.len()) as u64).read_to_end(&mut bytes)?;
        if self.limit == MAX_BYTES && memchr::memmem::find(&bytes, b"\"stats-record\"").is_some() {
            self.limit = usize::MAX;
        }
        let last_line = memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1);
        self.input.by_ref().take(self.limit as u64).read_until(b'\n', &mut bytes)?;
        if bytes.len() - last_line > self.limit {
            let line = self.line + line_breaks(&self.text) + line_breaks(&bytes[..last_line]);
            return Err(ReadError::at(line, format!("this line is over the limit of {MAX_MEBIBYTES} MiB")));
        }

        let lines = str::from_utf8(&bytes).map_err(io::Error::other)?;
        self.text.reserve_exact(lines.len());
        if text::is_clean(lines) {
            self.text.push_str(lines);
        } else {
            for line in LINE_ENDING.replace_all(lines, "\n").split_inclusive('\n') {
                self.text.extend([&*text::clean(line), if line.ends_with('\n') { "\n" } else { "" }]);
            }
        }
        Ok(!bytes.is_empty())
    }
}

pub fn line_breaks(text: impl AsRef<[u8]>) -> u64 {
    memchr::memchr_iter(b'\n', text.as_ref()).count() as u64
}
