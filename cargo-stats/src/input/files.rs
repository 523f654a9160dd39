//! The files that paths stand for.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use crate::dataset::exchange;

pub struct Found {
    pub path: PathBuf,
    /// How many folders it is below the one that the user named. 0 if the user named the file itself.
    pub depth: usize,
}

impl Found {
    /// Its path under the folder, the same on every system.
    pub fn case_name(&self) -> String {
        let parts: Vec<_> = self.path.iter().map(|part| part.to_string_lossy()).collect();
        parts[parts.len().saturating_sub(self.depth.max(1))..].join("/")
    }
}

/// Each path that is not a folder, and the wanted files at any depth in each that is, in no particular order.
///
/// Within a folder, what is hidden is passed over. So are links to folders, which would count files twice.
pub fn walk<'a>(
    paths: &'a [PathBuf],
    wanted_in_folders: &'a (dyn Fn(&Path) -> bool + Sync),
) -> impl Iterator<Item = Result<Found>> + Send + 'a {
    paths.iter().flat_map(move |path| {
        let is_folder = !is_standard_input(path) && path.is_dir();
        let named = (!is_folder).then(|| Ok(Found { path: path.clone(), depth: 0 }));
        let entries = is_folder.then(|| WalkDir::new(path).min_depth(1).into_iter().filter_entry(is_visible));
        let inside = entries.into_iter().flatten().filter_map(move |entry| match entry {
            Ok(entry) => (wanted_in_folders(entry.path()) && is_file(&entry))
                .then(|| Ok(Found { depth: entry.depth(), path: entry.into_path() })),
            Err(error) => {
                let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
                Some(Err(anyhow!("{}: {cause}", name(error.path().unwrap_or(path)))))
            }
        });
        named.into_iter().chain(inside)
    })
}

fn is_visible(entry: &DirEntry) -> bool {
    !entry.file_name().as_encoded_bytes().starts_with(b".") || promised_record(entry.path()).is_some()
}

/// If `path` marks the start of a process, the record that the process is to write.
pub fn promised_record(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?.strip_prefix('.')?.strip_suffix(exchange::MARKER_SUFFIX)?;
    Some(path.with_file_name(format!("{name}.json")))
}

/// A broken link counts, so that reading it reports the loss.
fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_file() || entry.path_is_symlink() && entry.path().metadata().map_or(true, |to| to.is_file())
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// How messages refer to a path.
pub fn name(path: &Path) -> String {
    if is_standard_input(path) { "standard input".into() } else { path.display().to_string() }
}
