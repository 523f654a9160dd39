//! Remarks on their way to standard error and to files.

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::files::{self, Destination, OwnName, PathTemplate};
use crate::backend::live::sys::{self, warn};

/// Records are written once they take this many bytes.
const BATCH: usize = 32 * 1024;

std::thread_local! {
    static RAN_EXIT_HOOK: Cell<bool> = const { Cell::new(false) };
}

pub struct RemarkStream {
    file: Option<PathTemplate>,
    dir: Option<PathBuf>,
    name: OwnName,
    /// Whole records only, so that each write leaves a file that parses.
    buffer: String,
    is_exiting: bool,
    /// The files that could not be written, and have been warned about.
    failed: Vec<Destination>,
    unprinted: u64,
}

impl RemarkStream {
    pub const fn new() -> Self {
        Self {
            file: None,
            dir: None,
            name: OwnName::new(),
            buffer: String::new(),
            is_exiting: false,
            failed: Vec::new(),
            unprinted: 0,
        }
    }

    pub fn set_file(&mut self, path: &Path) {
        self.write_buffer();
        self.file = Some(PathTemplate::new(path));
    }

    pub fn set_dir(&mut self, path: &Path) {
        self.write_buffer();
        self.dir = Some(files::absolute(path));
        // Choose the name now, since by exit Windows may have unloaded the library that supplies random bytes.
        self.name.get();
    }

    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn saves(&self) -> bool {
        self.has_file() || self.dir.is_some()
    }

    pub fn write(&mut self, line: Option<&str>, record: Option<&str>) {
        if let Some(line) = line {
            self.print(line);
        }
        // During exit only the exiting thread writes. Another could be stopped in mid-write, and half a record spoils
        // the whole file.
        if self.is_exiting && !RAN_EXIT_HOOK.get() {
            return;
        }
        self.buffer.extend(record);
        if self.buffer.len() >= BATCH || self.is_exiting || self.writes_to_standard_output() {
            self.write_buffer();
        }
    }

    /// Writes the buffer. As in LLVM, the remarks file is created even if there is no remark.
    pub fn flush(&mut self) {
        self.save(self.buffer.is_empty());
    }

    /// From now on each remark is written at once, since later exit hooks may still make some.
    pub fn stop_buffering(&mut self) {
        self.is_exiting = true;
        RAN_EXIT_HOOK.set(true);
        self.flush();
    }

    pub fn discard(&mut self) {
        self.buffer.clear();
    }

    /// Records go to standard output one at a time. It may be a pipe that processes share, which keeps only short
    /// writes whole.
    fn writes_to_standard_output(&self) -> bool {
        self.file.as_ref().is_some_and(PathTemplate::is_standard_output)
    }

    fn print(&mut self, line: &str) {
        if sys::write_stream(sys::Stream::Error, line.as_bytes()).is_err() {
            self.unprinted += 1;
        } else if self.unprinted > 0 {
            let count = core::mem::take(&mut self.unprinted);
            warn(format_args!("{count} remarks were not printed, as nothing read them; RUST_REMARKS_FILE keeps all"));
        }
    }

    fn write_buffer(&mut self) {
        if !self.buffer.is_empty() {
            self.save(false);
        }
    }

    fn save(&mut self, skip_dir: bool) {
        let mut saved = true;
        if let Some(path) = &self.file {
            let file =
                if path.is_standard_output() { Destination::StandardOutput } else { Destination::Path(path.resolve()) };
            saved = self.check(file.append(self.buffer.as_bytes()), file);
        }
        if let Some(dir) = self.dir.as_ref().filter(|_| !skip_dir) {
            let file = Destination::Path(dir.join(alloc::format!("{}.opt.yaml", self.name.get())));
            let result = fs::create_dir_all(dir).and_then(|()| file.append(self.buffer.as_bytes()));
            saved &= self.check(result, file);
        }
        if !saved {
            let _ = sys::write_stream(sys::Stream::Error, self.buffer.as_bytes());
        }
        self.buffer.clear();
    }

    fn check(&mut self, result: io::Result<()>, file: Destination) -> bool {
        if let (Err(error), false) = (&result, self.failed.contains(&file)) {
            warn(format_args!("cannot write remarks to {file}: {error}; printing them instead"));
            self.failed.push(file);
        }
        result.is_ok()
    }
}
