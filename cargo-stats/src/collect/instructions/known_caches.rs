//! Remembers the files for which a count was refused, because one run had written or removed them and a later run used them.
//!
//! The next command would take a written file for an input, and would not know that a removed file had existed. So a retry
//! would pass.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::collect::build::hash;
use crate::collect::config::our_cache_folders;

/// Stands for the time of a file that has been removed.
pub const GONE: SystemTime = SystemTime::UNIX_EPOCH;

/// A hash of the path and time of each known file. A file that gets a new time is therefore no longer known.
pub struct KnownCaches(HashSet<u64>);

impl KnownCaches {
    pub fn read() -> Self {
        let text: String = lists().filter_map(|list| fs::read_to_string(list).ok()).collect();
        Self(text.lines().filter_map(|line| line.parse().ok()).collect())
    }

    pub fn has(&self, file: &Path, time: SystemTime) -> bool {
        self.0.contains(&hash((file, time)))
    }

    /// A sentence for a file that is known. Something else may have changed the file while an earlier command ran.
    pub fn how_to_forget(&self, file: &Path, time: SystemTime) -> Option<String> {
        let list = lists().find(|list| self.has(file, time) && list.exists())?;
        Some(format!(". If it was not your program that did this, delete {}", list.display()))
    }

    /// Tells later commands of a file. This command is about to fail for that file, so no other error is reported.
    pub fn remember(&self, file: &Path, time: SystemTime) {
        if self.has(file, time) {
            return;
        }
        let line = format!("{}\n", hash((file, time)));
        let append = |list: PathBuf| -> io::Result<()> {
            list.parent().map(fs::create_dir_all).transpose()?;
            File::options().create(true).append(true).open(list)?.write_all(line.as_bytes())
        };
        let _ = lists().map(append).find(Result::is_ok);
    }
}

fn lists() -> impl Iterator<Item = PathBuf> {
    our_cache_folders().map(|folder| folder.join("known-caches"))
}
