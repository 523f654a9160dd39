//! A copy of the working tree that is like a revision's checkout: its path is as long, and it has no ignored files.
//!
//! A program that works on the path of its own folder allocates and executes more in a checkout, whose path is long. That
//! would hide a loss, unless the working tree is built at such a path too.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::git::Repository;
use super::mirror::{self, Mirror};
use crate::collect::build::CheckoutStamp;
use crate::collect::cargo::Cargo;

/// What the copy has at one path.
enum Wanted {
    Bytes,
    LinkTo(PathBuf),
}

/// What the copy should hold, by the absolute paths of the originals.
#[derive(Default)]
struct Listing {
    files: BTreeMap<PathBuf, Wanted>,
    /// The repository and its submodules.
    repositories: Vec<Repository>,
}

/// Brings the mirror's tree up to date. A file that has not changed keeps its date, so Cargo does not build it again.
/// Cargo's target folder is left out.
///
/// The stamp changes if any file does. That file may be one that a build script had written, and must write again.
pub fn update(mirror: &Mirror, repository: &Repository, cargo: &Cargo) -> Result<CheckoutStamp> {
    let mut listing = Listing::default();
    listing.add(repository)?;
    // A checkout gets these too, even if Git ignores them.
    for file in cargo.config().files.into_iter().chain([cargo.workspace.join("Cargo.lock")]) {
        if file.starts_with(&mirror.original) && file.is_file() && repository.ignores(&file) {
            listing.files.entry(file).or_insert(Wanted::Bytes);
        }
    }
    let target = dunce::canonicalize(cargo.target_folder())
        .map(|it| if it == mirror.original { it.join("stats") } else { it })?;
    listing.files.retain(|path, _| !path.starts_with(&target) && !target.starts_with(path));

    // This file is removed while the copy changes, so that an update which is cut short still changes the stamp.
    let stamp_file = mirror.home.join("stamp");
    let earlier_stamp = fs::read_to_string(&stamp_file).ok();
    let _ = fs::remove_file(&stamp_file);
    let has_removed = remove_outdated(mirror, &mut listing.files, &target)?;
    for (original, wanted) in &listing.files {
        let copy = mirror.reflect(original);
        fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
        match wanted {
            Wanted::Bytes => fs::copy(original, &copy).map(drop),
            Wanted::LinkTo(to) => mirror::link(to, &copy),
        }
        .with_context(|| format!("{}: cannot copy it", original.display()))?;
    }
    // A build script may run Git, which must not write to the user's repository.
    for repository in &listing.repositories {
        if let Some(head) = repository.commit("HEAD") {
            repository.adopt(&head, &mirror.reflect(&repository.root))?;
        }
    }
    let is_unchanged = !has_removed && listing.files.is_empty();
    let name = earlier_stamp.filter(|_| is_unchanged).unwrap_or_else(|| format!("{:?}", SystemTime::now()));
    fs::write(stamp_file, &name)?;
    Ok(CheckoutStamp { name, tree: mirror.tree.clone() })
}

/// Removes from the copy what is not `wanted`, and from `wanted` what the copy has. Returns whether the copy changed,
/// other than in `target`.
fn remove_outdated(mirror: &Mirror, wanted: &mut BTreeMap<PathBuf, Wanted>, target: &Path) -> Result<bool> {
    fs::create_dir_all(&mirror.tree)?;
    let walk = WalkDir::new(&mirror.tree).min_depth(1).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let mut has_removed = false;
    for entry in walk.collect::<Result<Vec<_>, _>>()?.into_iter().rev() {
        let original = mirror.original.join(entry.path().strip_prefix(&mirror.tree)?);
        let is_current = match wanted.get(&original) {
            Some(Wanted::Bytes) => entry.file_type().is_file() && is_same(&original, entry.path()),
            Some(Wanted::LinkTo(to)) => fs::read_link(entry.path()).is_ok_and(|it| it == *to),
            None => false,
        };
        if is_current {
            wanted.remove(&original);
        } else if !entry.file_type().is_dir() {
            fs::remove_file(entry.path()).or_else(|_| fs::remove_dir(entry.path()))?;
            has_removed |= !original.starts_with(target);
        } else if original.is_dir() && !wanted.contains_key(&original) {
            // This removes it only if it is empty.
            let _ = fs::remove_dir(entry.path());
        } else {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(has_removed)
}

impl Listing {
    /// Adds a repository and its submodules.
    fn add(&mut self, repository: &Repository) -> Result<()> {
        self.repositories.push(repository.clone());
        for path in repository.files()? {
            if let Ok(to) = fs::read_link(&path) {
                self.files.insert(path, Wanted::LinkTo(to));
            } else if path.is_file() {
                self.files.insert(path, Wanted::Bytes);
            } else if let Some(inner) = repository.submodule(&path) {
                self.add(&inner)?;
            }
        }
        Ok(())
    }
}

fn is_same(one: &Path, other: &Path) -> bool {
    let read = |file: &Path| Some((fs::read(file).ok()?, file.metadata().ok()?.permissions()));
    read(one).is_some_and(|one| Some(one) == read(other))
}
