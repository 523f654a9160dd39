//! The files that the project had before any run.
//!
//! An input's first run is not under Valgrind, so nothing shows what it does. If it uses up a file, such as a job in a
//! queue, the measured run has nothing to do. Only this listing tells such a file from one that was never there.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::OnceLock;

use walkdir::{DirEntry, WalkDir};

use crate::collect::build::hash;
use crate::input::files::{identity, repository_around, through_links};

/// The number of entries at each path, which is 0 for a file. The paths are hashed, since there may be very many.
pub struct FilesAtStart(HashMap<u64, usize>);

impl FilesAtStart {
    /// The first call makes the listing, and it holds for all the workloads of this command.
    pub fn of_project() -> &'static Self {
        static LISTING: OnceLock<FilesAtStart> = OnceLock::new();
        LISTING.get_or_init(Self::list)
    }

    /// Lists the Git repository that the working directory is in, or else the working directory.
    fn list() -> Self {
        let here = identity(Path::new("."));
        let root = repository_around(&here).unwrap_or(&here);
        let entries = WalkDir::new(root).same_file_system(true).into_iter().filter_entry(|it| !belongs_to_a_tool(it));
        let mut counts = HashMap::new();
        for entry in entries.flatten() {
            counts.insert(hash(entry.path()), 0);
            if let Some(count) = entry.path().parent().and_then(|folder| counts.get_mut(&hash(folder))) {
                *count += 1;
            }
        }
        Self(counts)
    }

    /// Whether an absolute path was listed, and is now gone.
    pub fn has_lost(&self, path: &Path) -> bool {
        path.symlink_metadata().is_err() && self.0.contains_key(&hash(through_links(path)))
    }

    /// Whether a folder had an entry that is now gone.
    pub fn has_lost_an_entry(&self, folder: &Path) -> bool {
        let folder = through_links(folder);
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let left = entries.filter(|entry| self.0.contains_key(&hash(entry.path())));
        self.0.get(&hash(&folder)).is_some_and(|at_start| left.count() < *at_start)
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
