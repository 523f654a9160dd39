//! This process's files in a folder of records, as `format::exchange` describes them.

use alloc::format;
use alloc::string::String;
use core::fmt;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::files::OwnName;
use crate::backend::live::cases;
use crate::backend::live::sys::{self, OwnFile, variable};
use crate::format::exchange::{self, BEFORE_TRY_NUMBER, MARKER_SUFFIX};

const LONGEST_NAME: usize = 80;

pub struct Folder {
    path: PathBuf,
    name: OwnName,
    /// Under `cargo stats`, the end of each file's name, which says which try of which test this is.
    try_suffix: String,
    /// The marker's path, with capacity for any name. A forked child makes its marker at its first count, which may be
    /// inside an allocator.
    marker: PathBuf,
    drafts: u64,
}

/// A record that is being written under a hidden name. It is then renamed, so that it appears whole or not at all.
pub struct PartialRecord {
    path: PathBuf,
    number: u64,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        let mut marker = path.join("marker");
        marker.reserve(LONGEST_NAME);
        Self { path, name: OwnName::new(), try_suffix: try_suffix().unwrap_or_default(), marker, drafts: 0 }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Creates the marker, which shows that this process has started and owes a record. An error is ignored here, since
    /// writing the record will meet it again and report it.
    pub fn mark(&mut self) {
        let case = cases::process_name().unwrap_or_default();
        let _ = create(self.marker()).and_then(|file| sys::write_file(file.get()?, case.as_bytes()));
    }

    pub fn unmark(&mut self) {
        let _ = fs::remove_file(self.marker());
    }

    pub fn draft(&mut self) -> PartialRecord {
        self.drafts += 1;
        PartialRecord {
            path: self.path.join(format!(".{}.{}.partial", self.name.get(), self.drafts)),
            number: self.drafts,
        }
    }

    /// Makes the draft this process's record, unless a later one has been started.
    pub fn publish(&mut self, draft: PartialRecord) -> io::Result<()> {
        let is_latest = draft.number == self.drafts && draft.path.parent() == Some(&self.path);
        let record = format!("{}{}.json", self.name.get(), self.try_suffix);
        if is_latest { fs::rename(&draft.path, self.path.join(record)) } else { Ok(()) }
    }

    fn marker(&mut self) -> &Path {
        let mut name = io::Cursor::new([0; LONGEST_NAME]);
        let _ = write!(name, ".{}{}{MARKER_SUFFIX}", self.name.get(), self.try_suffix);
        let name = core::str::from_utf8(&name.get_ref()[..name.position() as usize]);
        self.marker.set_file_name(name.unwrap_or_default());
        &self.marker
    }
}

/// Which try of which test this process belongs to. Its children inherit the variables, and so get the same.
fn try_suffix() -> Option<String> {
    variable(exchange::UNDER_COMMAND)?;
    // FNV-1a, since std's hash may differ in a child that another compiler built.
    let mut test = 0xcbf2_9ce4_8422_2325_u64;
    for name in
        [exchange::NEXTEST_RUN, exchange::NEXTEST_STRESS_ROUND, exchange::NEXTEST_BINARY, exchange::NEXTEST_TEST]
    {
        for byte in variable(name).unwrap_or_default().as_encoded_bytes().iter().chain(&[0]) {
            test = (test ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        }
    }
    let number: u32 = variable(exchange::NEXTEST_TRY).and_then(|text| text.to_str()?.parse().ok()).unwrap_or(1);
    Some(format!(".{test:016x}{BEFORE_TRY_NUMBER}{number}"))
}

fn create(path: &Path) -> io::Result<OwnFile> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    OwnFile::open(OpenOptions::new().write(true).create(true).truncate(true), path)
}

impl PartialRecord {
    pub fn write(&self, record: &mut dyn FnMut(&mut dyn fmt::Write) -> fmt::Result) -> io::Result<()> {
        let mut out = Buffered { file: create(&self.path)?, text: String::new(), result: Ok(()) };
        let _ = record(&mut out);
        out.result.and_then(|()| sys::write_file(out.file.get()?, out.text.as_bytes()))
    }
}

impl Drop for PartialRecord {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Writes to a file in pieces, since the text of a record with many cases is larger than the cases are in memory.
struct Buffered {
    file: OwnFile,
    text: String,
    result: io::Result<()>,
}

impl fmt::Write for Buffered {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        if self.text.len() >= 1 << 16 {
            self.result = self.file.get().and_then(|file| sys::write_file(file, self.text.as_bytes()));
            self.text.clear();
        }
        self.result.as_ref().copied().map_err(|_| fmt::Error)
    }

    /// Half of all writes are one character of punctuation, so this skips the test of the buffer's size.
    fn write_char(&mut self, character: char) -> fmt::Result {
        self.text.push(character);
        Ok(())
    }
}
