//! The files that the project had before any run.
//!
//! An input's first run is not under Valgrind, so nothing shows what it does. If it uses up a file, such as a job in a
//! queue, the measured run has nothing to do. Only this listing tells such a file from one that was never there.

use std::collections::HashSet;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::collect::build::hash;
use crate::input::files::{identity, repository_around, through_links};

/// It holds hashes of paths, since a repository may have very many files.
pub struct FilesAtStart(HashSet<u64>);

impl FilesAtStart {
    /// Lists the Git repository that the working directory is in, or else the working directory.
    pub fn of_project() -> Self {
        let here = identity(Path::new("."));
        let root = repository_around(&here).unwrap_or(&here);
        let entries = WalkDir::new(root).same_file_system(true).into_iter().filter_entry(|it| !belongs_to_a_tool(it));
        Self(entries.flatten().map(|entry| hash(entry.path())).collect())
    }

    /// Whether an absolute path was listed, and is now gone.
    pub fn has_lost(&self, path: &Path) -> bool {
        path.symlink_metadata().is_err() && self.0.contains(&hash(through_links(path)))
    }
}

/// Git's folder and Cargo's are large, and their owners remove files from them.
fn belongs_to_a_tool(entry: &DirEntry) -> bool {
    entry.file_name() == ".git" || entry.file_type().is_dir() && is_target_folder(entry.path())
}

/// Cargo leaves this tag in its target folders, so that backups skip them.
pub fn is_target_folder(folder: &Path) -> bool {
    folder.join("CACHEDIR.TAG").exists()
}
