//! The one copy of an earlier revision, kept under the target folder.
//!
//! It has an index of its own, so the repository never learns of it. Moving it to another commit writes only the files
//! that differ, with the present time, which is just what Cargo's fingerprints need.

use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};

use super::git::{self, Repository};
use super::manifest;
use crate::console;

pub struct Checkout {
    /// Stands for the top of the working tree.
    pub tree: PathBuf,
    pub target: PathBuf,
    /// Everything but the build, so that it can be thrown away at once.
    sources: PathBuf,
    /// When the tree came to this commit. Files that we write again each time get this date, and so cause no rebuild.
    since: SystemTime,
    _lock: File,
}

impl Checkout {
    /// Waits until no other comparison is using `folder`, and keeps others out until it is dropped.
    pub fn new(folder: &Path, repository: &Repository, commit: &str) -> Result<Self> {
        let lock = lock(folder)?;
        let sources = folder.join("sources");
        // Cargo's search for an enclosing workspace stops at `target/package`. Otherwise it would find the user's.
        let tree = sources.join("target/package/tree");

        // Absent while the tree changes, so that one left half done is not trusted.
        let stamp = sources.join("stamp");
        let origin = format!("{}\n", repository.root.display());
        let previous = fs::read_to_string(&stamp).unwrap_or_default();
        let previous = previous.strip_prefix(&origin);
        let has_moved = previous != Some(commit);
        let since = if has_moved { SystemTime::now() } else { fs::metadata(&stamp)?.modified()? };
        if previous.is_some() {
            fs::remove_file(&stamp)?;
        } else if sources.exists() {
            fs::remove_dir_all(&sources)?;
        }

        let checkout = Self { tree, target: folder.join("build"), sources, since, _lock: lock };
        checkout.export(repository, commit, Path::new(""), &repository.root, has_moved)?;
        checkout.write(&stamp, &(origin + commit))?;
        Ok(checkout)
    }

    /// Writes a commit of the repository, or of its submodule at `place`.
    fn export(&self, repository: &Repository, commit: &str, place: &Path, top: &Path, has_moved: bool) -> Result<()> {
        let tree = self.tree.join(place);
        let index =
            self.sources.join(format!("index-{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(place)));
        fs::create_dir_all(&tree)?;
        git::output(repository.apart(&tree, &index).args(["read-tree", "--reset", "-u", commit]))?;
        if has_moved {
            git::output(repository.apart(&tree, &index).args(["clean", "-ffdq"]))?;
        }
        for entry in repository.entries(commit)? {
            let path = place.join(&entry.path);
            if let Some(pinned) = &entry.submodule {
                if let Some(submodule) = submodule(top, &path, pinned)? {
                    self.export(&submodule, pinned, &path, top, has_moved)?;
                } else {
                    // What an earlier comparison put there may be of another commit.
                    fs::remove_dir_all(self.tree.join(&path))?;
                }
            } else if path.ends_with("Cargo.toml") {
                let copy = self.tree.join(&path);
                let text = fs::read_to_string(&copy).ok().filter(|_| !copy.is_symlink());
                if let Some(anchored) = text.and_then(|text| manifest::anchor_outside_paths(&text, &path, top)) {
                    self.write(&copy, &anchored)?;
                }
            }
        }
        Ok(())
    }

    pub fn write(&self, file: &Path, text: &str) -> io::Result<()> {
        fs::write(file, text)?;
        File::options().write(true).open(file)?.set_modified(self.since)
    }
}

/// `None` if it is not initialized. The build may well not need it.
fn submodule(top: &Path, path: &Path, pinned: &str) -> Result<Option<Repository>> {
    let (folder, path) = (top.join(path), path.display());
    if !folder.join(".git").exists() {
        console::warn(format_args!("{path}: this submodule is not checked out here, so the base goes without it"));
        return Ok(None);
    }
    let submodule = Repository::containing(&folder)?;
    ensure!(submodule.commit(pinned).is_some(), "{path}: the submodule lacks commit {pinned}; run `git fetch` in it");
    Ok(Some(submodule))
}

fn lock(folder: &Path) -> Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            console::note("waiting for another comparison to finish with its base");
            file.lock()
        }
        other => other.map_err(io::Error::from),
    }
    .context("cannot lock it")?;
    Ok(file)
}
