//! The files that paths stand for.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use crate::dataset::{composed, exchange};

/// In a workload's folder, a subfolder with this file holds the reports of one test. The file has the test's name.
pub const NAME_OF_TEST: &str = ".test";

pub struct FoundFile {
    pub path: PathBuf,
    /// How many folders it is below the one that the user named. 0 if the user named the file itself.
    pub depth: usize,
    /// It is a link inside that folder.
    pub is_link: bool,
}

impl FoundFile {
    /// Its path under the folder, the same on every system.
    pub fn case_name(&self) -> String {
        let parts: Vec<_> = self.path.iter().map(|part| part.to_string_lossy()).collect();
        composed(&parts[parts.len().saturating_sub(self.depth.max(1))..].join("/"))
    }

    /// If a test wrote this file, returns the test's name, and the file with its depth counted from the test's own
    /// folder.
    pub fn in_test(&self) -> Option<(String, Self)> {
        let depth = self.depth.checked_sub(1).filter(|depth| *depth > 0)?;
        let test = fs::read_to_string(self.path.ancestors().nth(depth)?.join(NAME_OF_TEST)).ok()?;
        Some((test, Self { path: self.path.clone(), depth, ..*self }))
    }
}

/// The names of the tests that were given a folder in `records`.
pub fn tests_in(records: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(records).into_iter().flatten().flatten();
    entries.filter_map(|entry| fs::read_to_string(entry.path().join(NAME_OF_TEST)).ok())
}

/// What to do with a link to a folder.
#[derive(Clone, Copy, PartialEq)]
pub enum Links {
    /// For files that are added up, which a link would count twice.
    Skip,
    Follow,
}

/// Each of `paths` that is a file, and the wanted files at any depth in those that are folders. The order is
/// unspecified.
pub fn walk<'a>(
    paths: &'a [PathBuf],
    links: Links,
    wanted_in_folders: &'a (dyn Fn(&Path) -> bool + Sync),
) -> impl Iterator<Item = Result<FoundFile>> + Send + 'a {
    paths.iter().flat_map(move |path| {
        let is_folder = !is_standard_input(path) && path.is_dir();
        let named = (!is_folder).then(|| Ok(FoundFile { path: path.clone(), depth: 0, is_link: false }));
        let is_wanted = move |entry: &DirEntry| wanted_in_folders(entry.path()) && is_file(entry);
        let inside = is_folder.then(|| entries(path, links)).into_iter().flatten();
        let files = inside.filter(move |entry| entry.as_ref().map_or(true, is_wanted));
        let found = |it: DirEntry| FoundFile { depth: it.depth(), is_link: it.path_is_symlink(), path: it.into_path() };
        named.into_iter().chain(files.map(move |entry| entry.map(found)))
    })
}

/// As `walk`, for files that are added up: one that is named twice, or that links lead to, comes once.
pub fn walk_once<'a>(
    paths: &'a [PathBuf],
    wanted_in_folders: &'a (dyn Fn(&Path) -> bool + Sync),
) -> impl Iterator<Item = Result<FoundFile>> + Send + 'a {
    let mut seen = HashSet::new();
    walk(paths, Links::Skip, wanted_in_folders).filter(move |found| {
        let Ok(FoundFile { path, is_link, .. }) = found else { return true };
        // One folder lists each of its own files once, and there may be too many to remember.
        if paths.len() == 1 && !is_link {
            return true;
        }
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        let is_listed_itself = paths.len() == 1 && is_listed_in(&paths[0], &real) && wanted_in_folders(&real);
        !is_listed_itself && seen.insert(real)
    })
}

fn is_listed_in(folder: &Path, file: &Path) -> bool {
    let within = folder.canonicalize().ok().and_then(|folder| file.strip_prefix(folder).ok());
    within.is_some_and(|path| path.iter().all(|part| !part.as_encoded_bytes().starts_with(b".")))
}

/// Everything in a folder, at any depth, except hidden files and links that would loop.
pub fn entries(folder: &Path, links: Links) -> impl Iterator<Item = Result<DirEntry>> + Send {
    let entries =
        WalkDir::new(folder).min_depth(1).follow_links(links == Links::Follow).into_iter().filter_entry(is_visible);
    let is_passed_over = |error: &walkdir::Error| {
        let is_hidden =
            error.path().and_then(Path::file_name).is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        error.loop_ancestor().is_some() || error.depth() > 0 && is_hidden
    };
    entries.filter(move |entry| !entry.as_ref().is_err_and(is_passed_over)).map(move |entry| {
        entry.map_err(|error| {
            let cause = error.io_error().map_or_else(|| error.to_string(), ToString::to_string);
            anyhow!("{}: {cause}", name(error.path().unwrap_or(folder)))
        })
    })
}

fn is_visible(entry: &DirEntry) -> bool {
    !entry.file_name().as_encoded_bytes().starts_with(b".") || promised_record(entry.path()).is_some()
}

/// If `path` is a process's marker, the record that the process should have written.
pub fn promised_record(path: &Path) -> Option<PathBuf> {
    let name = path.file_name()?.to_str()?.strip_prefix('.')?.strip_suffix(exchange::MARKER_SUFFIX)?;
    Some(path.with_file_name(format!("{name}.json")))
}

/// A broken link counts, so that reading it reports the loss.
fn is_file(entry: &DirEntry) -> bool {
    entry.file_type().is_file() || entry.path_is_symlink() && entry.path().metadata().map_or(true, |to| to.is_file())
}

/// Where a run is saved if it must not replace the file at `path`.
pub fn beside(path: &Path) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(".new");
    name.into()
}

pub fn is_standard_input(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// How messages refer to a path.
pub fn name(path: &Path) -> String {
    if is_standard_input(path) { "standard input".into() } else { path.display().to_string() }
}

/// The folder that a file is in, or will be in, with links followed.
pub fn home_of(file: &Path) -> PathBuf {
    let file = file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or_default();
    let home = file.parent().unwrap_or(&file);
    home.canonicalize().unwrap_or_else(|_| home.into())
}

/// Resolves `..` without asking the system, since the file may not exist.
pub fn absolute(here: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut absolute = PathBuf::new();
    for part in here.join(path).components() {
        if part == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(part);
        }
    }
    absolute
}

/// One spelling for a folder, whether or not it exists.
pub fn identity(folder: &Path) -> PathBuf {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    here.join(folder).canonicalize().unwrap_or_else(|_| absolute(&here, folder))
}

/// The top of the Git working tree that an absolute path is in.
pub fn repository_around(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Resolves the links in as much of an absolute path as exists.
pub fn through_links(path: &Path) -> PathBuf {
    let resolve = |start: &Path| Some(absolute(&start.canonicalize().ok()?, path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.into())
}

/// Whether a file, which need not exist, is `source` or in it.
pub fn is_within(file: &Path, source: &Path) -> bool {
    let file = std::path::absolute(file).ok().map(|file| through_links(&file));
    file.zip(fs::canonicalize(source).ok()).is_some_and(|(file, source)| file.starts_with(source))
}

/// Whether one of the paths is `folder`, or is in it.
pub fn has_any_in(paths: &BTreeSet<PathBuf>, folder: &Path) -> bool {
    paths.range(folder.to_owned()..).next().is_some_and(|path| path.starts_with(folder))
}
