//! Runs that would spoil each other's files take turns.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use crate::console;

/// It is held until the file is dropped. `holder` says whom we may have to wait for.
pub fn lock(path: &Path, holder: &str) -> io::Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let file = File::create(path)?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            console::note(format_args!("waiting for {holder}"));
            file.lock()?;
        }
        // As Cargo does, on a file system without locks.
        Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => {}
        other => other?,
    }
    Ok(file)
}
