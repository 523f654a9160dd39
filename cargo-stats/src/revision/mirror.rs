//! A place for a revision's copy that looks, from inside, like the place of the working tree.
//!
//! It is outside the working tree, or Cargo would find that tree's configuration above it. It repeats the tree's whole
//! path, with a link to everything else in each folder on the way. So a relative path that leaves the copy finds what
//! it would from the working tree, and one that comes back finds the copy.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use anyhow::{Context, Result};

use crate::collect::build::hash;
use crate::collect::config::cargo_home;

pub struct Mirror {
    /// Holds the mirror, and our notes on it.
    pub home: PathBuf,
    /// The top of the working tree.
    pub original: PathBuf,
    /// What stands for it.
    pub tree: PathBuf,
}

impl Mirror {
    /// There is one for each `owner`, a folder. It is removed some time after that is.
    pub fn new(original: &Path, owner: &Path) -> Result<Self> {
        let caches = [
            env::var_os("XDG_CACHE_HOME").map(PathBuf::from),
            env::home_dir().map(|it| it.join(".cache")),
            cargo_home(),
        ];
        let is_usable =
            |cache: &PathBuf| cache.is_absolute() && !cache.starts_with(original) && fs::create_dir_all(cache).is_ok();
        let cache = caches.into_iter().flatten().map(|cache| cache.join("cargo-stats")).find(is_usable);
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
                // Cargo reads these anyway, and would add their lists up twice.
                let is_read =
                    entry.ends_with(".cargo") && cache.starts_with(folder) || Some(&entry) == cargo_home().as_ref();
                if entry != inner && !is_read {
                    // It is there already, or the build says what it misses.
                    let _ = link(&entry, &mirror.reflect(&entry));
                }
            }
        }
        fs::write(mirror.home.join("owners"), format!("{}\n{}", original.display(), owner.display()))?;
        Ok(mirror)
    }

    /// What stands for an absolute path.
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
