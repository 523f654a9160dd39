//! Saving a record to compare later runs with.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, path};

use anyhow::{Context, Result};
use stats_runtime::{Format, Snapshot};

/// The file is replaced whole, or left as it was. A link is followed, and missing folders are made.
pub fn save(snapshot: &Snapshot, path: &Path) -> Result<()> {
    replace(path, snapshot.render(Format::Record).as_bytes())
        .with_context(|| format!("{}: cannot save the statistics there", path.display()))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Renaming would replace a device or a pipe rather than write to it.
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    // Made as any other file is: a temporary file's own permissions would hide it from other users.
    let mut file = tempfile::Builder::new().suffix(".partial").make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(bytes)?;
    if let Some(existing) = existing {
        file.as_file().set_permissions(existing.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}
