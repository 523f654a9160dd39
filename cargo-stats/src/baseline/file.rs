//! Replaces a file safely.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, path};

use anyhow::{Context, Result};

use crate::collect::build::hash;
use crate::input::files::home_of;

/// The file is replaced whole, or left as it was. A link is followed.
pub fn write(text: &str, path: &Path) -> Result<()> {
    replace(path, text.as_bytes()).with_context(|| refusal(path))
}

/// Makes the file's folder, and waits until no other save is writing there. The file itself cannot be locked, since it
/// is replaced. `None` on a system that cannot lock a folder.
pub fn lock_folder_of(path: &Path) -> Result<Option<fs::File>> {
    path.parent().map_or(Ok(()), fs::create_dir_all).with_context(|| refusal(path))?;
    Ok(fs::File::open(home_of(path)).ok().filter(|folder| folder.lock().is_ok()))
}

/// A hash of a regular file's bytes.
pub fn digest(path: &Path) -> Option<u64> {
    path.is_file().then(|| fs::read(path).ok().map(hash))?
}

fn refusal(path: &Path) -> String {
    format!("{}: cannot save the statistics there", path.display())
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        // Renaming would replace a device or a pipe rather than write to it.
        return fs::write(path, bytes);
    }
    let path = fs::canonicalize(path).or_else(|_| path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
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

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn saving_keeps_links_and_permissions_and_leaves_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/base.json");
        let link = folder.path().join("link.json");
        lock_folder_of(&file).unwrap();
        write("record", &file).unwrap();
        fs::write(&file, "old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();

        write("record", &link).unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read_to_string(&file).unwrap(), "record");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path().join("new")).unwrap().count(), 1);
    }
}
