//! Temporary folders.

use std::path::{self, Path};

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::interrupt::Deferral;

/// A folder that is removed even if a signal comes.
pub struct Scratch {
    folder: TempDir,
    _deferral: Deferral,
}

impl Scratch {
    pub fn new(within: &Path, prefix: &str) -> Result<Self> {
        let _deferral = Deferral::new();
        let folder = path::absolute(within).and_then(|it| tempfile::Builder::new().prefix(prefix).tempdir_in(it));
        Ok(Self {
            folder: folder.with_context(|| format!("{}: cannot make a folder there", within.display()))?,
            _deferral,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
