//! A copy of the working tree, at a path as long as that of a revision's checkout.
//!
//! A program that works on the path of its own folder allocates and executes more in a checkout, whose path is long. That
//! would hide a loss, unless the working tree is built at such a path too.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::git::Repository;
use super::mirror::{self, Mirror};

/// What the copy has at one path.
enum Wanted {
    Bytes,
    LinkTo(PathBuf),
}

/// Brings the mirror's tree up to date. A file that has not changed keeps its date, so Cargo does not build it again.
/// `target` is Cargo's target folder, which is left out.
pub fn update(mirror: &Mirror, repository: &Repository, target: &Path) -> Result<()> {
    let mut wanted = BTreeMap::new();
    list(repository, &mut wanted)?;
    if let Ok(target) = dunce::canonicalize(target).map(|it| if it == mirror.original { it.join("stats") } else { it })
    {
        wanted.retain(|path, _| !path.starts_with(&target) && !target.starts_with(path));
    }
    fs::create_dir_all(&mirror.tree)?;
    for entry in WalkDir::new(&mirror.tree).min_depth(1).contents_first(true) {
        let entry = entry?;
        let original = mirror.original.join(entry.path().strip_prefix(&mirror.tree)?);
        let is_current = match wanted.get(&original) {
            Some(Wanted::Bytes) => entry.file_type().is_file() && is_same(&original, entry.path()),
            Some(Wanted::LinkTo(to)) => fs::read_link(entry.path()).is_ok_and(|it| it == *to),
            None => false,
        };
        if is_current {
            wanted.remove(&original);
        } else if entry.file_type().is_dir() {
            // This removes it only if it is empty.
            let _ = fs::remove_dir(entry.path());
        } else {
            fs::remove_file(entry.path()).or_else(|_| fs::remove_dir(entry.path()))?;
        }
    }
    for (original, wanted) in wanted {
        let copy = mirror.reflect(&original);
        fs::create_dir_all(copy.parent().unwrap_or(&copy))?;
        match wanted {
            Wanted::Bytes => fs::copy(&original, &copy).map(drop),
            Wanted::LinkTo(to) => mirror::link(&to, &copy),
        }
        .with_context(|| format!("{}: cannot copy it", original.display()))?;
    }
    Ok(())
}

/// Lists a repository and its submodules, by absolute path. What Git ignores may be large, so it is only linked.
fn list(repository: &Repository, wanted: &mut BTreeMap<PathBuf, Wanted>) -> Result<()> {
    for path in repository.files(&["--cached", "--others"])? {
        if let Ok(to) = fs::read_link(&path) {
            wanted.insert(path, Wanted::LinkTo(to));
        } else if path.is_file() {
            wanted.insert(path, Wanted::Bytes);
        } else if let Some(inner) = repository.submodule(&path) {
            list(&inner, wanted)?;
        }
    }
    let mut linked = repository.files(&["--others", "--ignored", "--directory"])?;
    linked.push(repository.root.join(".git"));
    for path in linked {
        // Git lists a folder that has only ignored files, and then those files too.
        if !path.ancestors().any(|above| wanted.contains_key(above)) {
            wanted.insert(path.clone(), Wanted::LinkTo(path));
        }
    }
    Ok(())
}

fn is_same(one: &Path, other: &Path) -> bool {
    let read = |file: &Path| Some((fs::read(file).ok()?, file.metadata().ok()?.permissions()));
    read(one).is_some_and(|one| Some(one) == read(other))
}
