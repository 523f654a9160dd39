//! A longer path to the working tree, for a program that has its own folder compiled in.
//!
//! A revision is built in a folder with a long path. A program that uses `env!("CARGO_MANIFEST_DIR")` then allocates and
//! executes more there, which would hide a loss. Built through a detour of that length, the working tree pays the same.

use std::path::{Path, PathBuf};

use super::cargo::Cargo;

#[derive(Clone)]
pub struct Detour {
    /// The top of the working tree.
    pub original: PathBuf,
    /// The same folder, reached through a link.
    pub top: PathBuf,
}

impl Detour {
    /// The same build, with Cargo given the longer paths.
    pub fn apply(&self, cargo: &Cargo) -> Cargo {
        let longer = |path: &Path| {
            let real = dunce::canonicalize(path).ok();
            let inside = real.as_deref().and_then(|real| real.strip_prefix(&self.original).ok());
            inside.map_or(path.into(), |inside| self.top.iter().chain(inside).collect())
        };
        Cargo {
            manifest: longer(&cargo.manifest),
            workspace: longer(&cargo.workspace),
            folder: longer(&cargo.folder),
            ..cargo.clone()
        }
    }
}
