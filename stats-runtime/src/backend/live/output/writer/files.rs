//! Files that several processes may be writing at once.

use alloc::string::ToString;
use core::fmt;
use core::hash::BuildHasher;
use std::ffi::{OsStr, OsString};
use std::fs::OpenOptions;
use std::hash::RandomState;
use std::io;
use std::path::{Path, PathBuf};

use crate::backend::live::sys::{self, OwnFile, Stream, process_id};

/// A file to append to. It is open only during a write.
#[derive(Clone, PartialEq)]
pub enum Destination {
    StandardOutput,
    Path(PathBuf),
}

impl Destination {
    pub fn new(path: &Path) -> Self {
        if path.as_os_str() == "-" { Self::StandardOutput } else { Self::Path(absolute(path)) }
    }

    pub fn append(&self, bytes: &[u8]) -> io::Result<()> {
        match self {
            Self::StandardOutput => sys::write_stream(Stream::Output, bytes),
            Self::Path(path) => {
                sys::append(OwnFile::open(OpenOptions::new().append(true).create(true), path)?.get()?, bytes)
            }
        }
    }
}

impl fmt::Display for Destination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StandardOutput => f.write_str("standard output"),
            Self::Path(path) => write!(f, "`{}`", path.display()),
        }
    }
}

/// Makes a path absolute, so that it means the same after the program changes directory.
pub fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

/// A path in which `%p` stands for the process id.
pub struct PathTemplate {
    /// The folder that was current when the path was given.
    folder: PathBuf,
    path: PathBuf,
}

impl PathTemplate {
    pub fn new(path: &Path) -> Self {
        Self { folder: absolute(Path::new(".")), path: path.into() }
    }

    pub fn is_standard_output(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    /// The absolute path. Call it for each use, since the child of a fork has another process id.
    pub fn resolve(&self) -> PathBuf {
        self.folder.join(self.as_given())
    }

    /// The path as the user gave it, but with the process id for `%p`.
    pub fn as_given(&self) -> PathBuf {
        let id = process_id().to_string();
        let expand = |part: &OsStr| part.to_str().map_or(part.into(), |part| OsString::from(part.replace("%p", &id)));
        self.path.iter().map(expand).collect()
    }
}

/// A file name that no other process takes. A process id is not enough: ids are reused, containers repeat them, and
/// one process may hold two copies of this library.
pub struct OwnName(Option<(u32, u64)>);

impl OwnName {
    pub const fn new() -> Self {
        Self(None)
    }

    /// The name, which changes in the child of a fork. It does not allocate.
    pub fn get(&mut self) -> impl fmt::Display + use<> {
        let process = process_id();
        self.0.take_if(|(named, _)| *named != process);
        let (_, random) = self.0.get_or_insert_with(|| {
            // The children of a fork share `RandomState`'s keys, but not the time.
            let time = cfg!(any(unix, windows)).then(std::time::SystemTime::now);
            (process, RandomState::new().hash_one((process, time)))
        });
        Name(process, *random)
    }
}

struct Name(u32, u64);

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:016x}", self.0, self.1)
    }
}
