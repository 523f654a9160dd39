//! This process's files in a folder of records: `NAME.json`, and `.NAME.started` until that is written.
//!
//! A marker without its record is how readers know of a lost process. It is hidden, so nothing takes it for a record.

use alloc::format;
use alloc::string::String;
use core::fmt;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::backend::live::files::OwnName;
use crate::backend::live::sys;

const LONGEST_NAME: usize = 48;

pub struct Folder {
    path: PathBuf,
    name: OwnName,
    /// It has room for any name, since a count may be what asks for a marker, from inside an allocator.
    marker: PathBuf,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        let mut marker = path.join("marker");
        marker.reserve(LONGEST_NAME);
        Self { path, name: OwnName::new(), marker }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A failure is left for `write` to report.
    pub fn mark(&mut self) {
        let _ = fs::create_dir_all(&self.path).and_then(|()| File::create_new(self.marker()));
    }

    pub fn unmark(&mut self) {
        let _ = fs::remove_file(self.marker());
    }

    /// The record appears whole or not at all.
    pub fn write(&mut self, record: impl FnOnce(&mut dyn fmt::Write) -> fmt::Result) -> io::Result<()> {
        let name = format!("{}.json", self.name.get());
        let partial = self.path.join(format!(".{name}.partial"));
        fs::create_dir_all(&self.path)?;
        let written = File::create_new(&partial).and_then(|file| {
            let mut out = Buffered { file, text: String::new(), result: Ok(()) };
            let _ = record(&mut out);
            out.result.and_then(|()| sys::write_file(&out.file, out.text.as_bytes()))
        });
        written.and_then(|()| fs::rename(&partial, self.path.join(name))).inspect_err(|_| {
            let _ = fs::remove_file(&partial);
        })?;
        self.unmark();
        Ok(())
    }

    fn marker(&mut self) -> &Path {
        let mut name = io::Cursor::new([0; LONGEST_NAME]);
        let _ = write!(name, ".{}.started", self.name.get());
        let name = core::str::from_utf8(&name.get_ref()[..name.position() as usize]);
        self.marker.set_file_name(name.unwrap_or_default());
        &self.marker
    }
}

/// A record with many cases is larger than the cases are in memory.
struct Buffered {
    file: File,
    text: String,
    result: io::Result<()>,
}

impl fmt::Write for Buffered {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.text.push_str(text);
        if self.text.len() >= 1 << 16 {
            self.result = sys::write_file(&self.file, self.text.as_bytes());
            self.text.clear();
        }
        self.result.as_ref().copied().map_err(|_| fmt::Error)
    }
}
