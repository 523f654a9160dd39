//! The one copy of an earlier revision.
//!
//! The copy is a repository of its own that borrows the user's Git objects, so the user's repository never learns of
//! it. It is reused only if nothing has written to it. It moves to another commit in place only if Cargo is sure to
//! notice every difference; otherwise it is made anew.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::git::Repository;
use super::mirror::{self, Mirror};
use crate::collect::build::CheckoutStamp;
use crate::console;

pub struct Checkout {
    pub mirror: Mirror,
    state: CheckoutState,
}

#[derive(Serialize, Deserialize)]
struct CheckoutState {
    commit: String,
    /// When the copy was made. Files that we add again each time get this date, and so cause no rebuild.
    since: SystemTime,
    /// What we put there that the revision lacks.
    additions: Vec<PathBuf>,
}

impl Checkout {
    pub fn new(mirror: Mirror, repository: &Repository, commit: &str) -> Result<Self> {
        // This file is removed while the copy changes, so that a half-finished copy is not trusted.
        let file = mirror.home.join("state");
        let previous = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<CheckoutState>(&bytes).ok());
        let _ = fs::remove_file(file);
        let kept = previous.filter(|previous| {
            for path in &previous.additions {
                let _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
            }
            repository.only_changes_what_cargo_notices(&previous.commit, commit)
                && is_pristine(repository, &previous.commit, &mirror.tree)
        });
        if kept.is_none() && mirror.tree.exists() {
            fs::remove_dir_all(&mirror.tree)?;
        }
        export(repository, commit, &mirror.tree)?;
        let since = kept.map_or_else(SystemTime::now, |kept| kept.since);
        let checkout = Self { mirror, state: CheckoutState { commit: commit.into(), since, additions: Vec::new() } };
        checkout.save()?;
        Ok(checkout)
    }

    /// For a mirror whose tree is a copy of the working tree.
    pub fn of_working_copy(mirror: Mirror) -> Self {
        Self { mirror, state: CheckoutState { commit: String::new(), since: UNIX_EPOCH, additions: Vec::new() } }
    }

    /// The stamp changes whenever any file of the copy may have changed.
    pub fn stamp(&self) -> CheckoutStamp {
        CheckoutStamp { name: format!("{} {:?}", self.state.commit, self.state.since), tree: self.mirror.tree.clone() }
    }

    pub fn add_file(&mut self, file: &Path, bytes: &[u8]) -> io::Result<()> {
        self.note_addition(file)?;
        fs::write(file, bytes)?;
        File::options().write(true).open(file)?.set_modified(self.state.since)
    }

    pub fn add_link(&mut self, to: &Path, at: &Path) -> io::Result<()> {
        self.note_addition(at)?;
        mirror::link(to, at)
    }

    fn note_addition(&mut self, path: &Path) -> io::Result<()> {
        self.state.additions.push(path.into());
        self.save()?;
        fs::create_dir_all(path.parent().unwrap_or(path))
    }

    fn save(&self) -> io::Result<()> {
        fs::write(self.mirror.home.join("state"), serde_json::to_vec(&self.state)?)
    }
}

/// A build script or a test may have written there.
fn is_pristine(repository: &Repository, commit: &str, tree: &Path) -> bool {
    let is_submodule_pristine = |(path, pinned): &(PathBuf, String)| match repository.submodule(path) {
        Some(submodule) => is_pristine(&submodule, pinned, &tree.join(path)),
        None => fs::read_dir(tree.join(path)).is_ok_and(|mut entries| entries.next().is_none()),
    };
    repository.is_copy_pristine(tree)
        && repository.submodules(commit).is_ok_and(|all| all.iter().all(is_submodule_pristine))
}

fn export(repository: &Repository, commit: &str, tree: &Path) -> Result<()> {
    repository.copy(commit, tree)?;
    for (path, pinned) in repository.submodules(commit)? {
        let name = path.display();
        // The build may well not need it.
        let Some(submodule) = repository.submodule(&path) else {
            console::warn(format_args!("{name}: this submodule is not checked out here, so the base goes without it"));
            continue;
        };
        ensure!(
            submodule.commit(&pinned).is_some(),
            "{name}: the submodule lacks commit {pinned}; run `git fetch` in it"
        );
        export(&submodule, &pinned, &tree.join(&path))?;
    }
    Ok(())
}
