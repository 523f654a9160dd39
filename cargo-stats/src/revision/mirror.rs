//! The place for a revision's checkout. Seen from inside, its surroundings look like those of the working tree.
//!
//! It is outside the working tree, or Cargo would find that tree's configuration above it. It repeats the tree's whole
//! path, with links to everything else in each folder on the way:
//!
//! ```text
//! /src/app                  the working tree
//! CACHE/root/src/app        the checkout
//! CACHE/root/src/helper     a link to /src/helper
//! ```
//!
//! So from the checkout, `../helper` finds what it would from the working tree, and `../app` finds the checkout.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::collect::build::hash;
use crate::collect::config::{cargo_home, our_cache_folders};

pub struct Mirror {
    /// Holds the mirror, and our notes on it.
    pub home: PathBuf,
    /// The top of the working tree.
    pub original: PathBuf,
    /// The top of the checkout, which stands for `original`.
    pub tree: PathBuf,
}

impl Mirror {
    /// Makes a target folder, `owner`, and the mirror for it. It also removes the mirrors whose owners no longer exist.
    pub fn new(original: &Path, owner: &Path) -> Result<Self> {
        fs::create_dir_all(owner)?;
        let cache = our_cache_folders().find(|cache| !cache.starts_with(original) && fs::create_dir_all(cache).is_ok());
        let cache = dunce::canonicalize(
            &cache.context("found no place for its copy; set XDG_CACHE_HOME to a folder outside the repository")?,
        )?;
        for home in fs::read_dir(&cache)?.flatten().map(|entry| entry.path()) {
            let owners = fs::read_to_string(home.join("owners")).unwrap_or_default();
            if owners.lines().any(|owner| matches!(Path::new(owner).try_exists(), Ok(false))) {
                let _ = fs::remove_dir_all(home);
            }
        }

        let home = cache.join(format!("{:016x}", hash((original, owner))));
        let mirror = Self { tree: reflect(&home, original), home, original: original.into() };
        for (inner, folder) in original.ancestors().zip(original.ancestors().skip(1)) {
            fs::create_dir_all(mirror.reflect(folder))?;
            for entry in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
                // Cargo already reads these configurations by their own paths. Through a link it would read them twice.
                let is_read =
                    entry.ends_with(".cargo") && cache.starts_with(folder) || Some(&entry) == cargo_home().as_ref();
                if entry != inner && !is_read {
                    // A failure is ignored. Either the link exists already, or the build will say what is missing.
                    let _ = link(&entry, &mirror.reflect(&entry));
                }
            }
        }
        fs::write(mirror.home.join("owners"), format!("{}\n{}", original.display(), owner.display()))?;
        Ok(mirror)
    }

    /// The path in the mirror that stands for an absolute path.
    pub fn reflect(&self, path: &Path) -> PathBuf {
        reflect(&self.home, path)
    }

    /// A path within the working tree, from its top. Links are followed.
    pub fn relative(&self, path: &Path) -> Option<PathBuf> {
        Some(dunce::canonicalize(path).ok()?.strip_prefix(&self.original).ok()?.into())
    }
}

fn reflect(home: &Path, path: &Path) -> PathBuf {
    let mut reflection = home.join("root");
    reflection.extend(path.components().filter(|part| !matches!(part, Component::Prefix(_) | Component::RootDir)));
    reflection
}

pub fn link(to: &Path, at: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(to, at);
    // A symbolic link would need a privilege.
    #[cfg(windows)]
    return if to.is_dir() { junction::create(to, at) } else { fs::hard_link(to, at) };
}
