//! The one way in which the library opens a file.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;
use std::time::SystemTime;

/// A file that is neither written nor closed once its descriptor may be the program's.
///
/// A daemon closes all descriptors, ours too, and the next file that it opens takes the same number.
pub struct OwnFile {
    /// `None` only while it is dropped.
    file: Option<File>,
    identity: FileId,
}

/// The device, the inode, and the time of creation, since inodes are reused.
type FileId = Option<(u64, u64, Option<SystemTime>)>;

/// Elsewhere, a program has no way to close what it has not opened.
fn identity(_metadata: &Metadata) -> FileId {
    #[cfg(unix)]
    return Some((_metadata.dev(), _metadata.ino(), _metadata.created().ok()));
    #[cfg(not(unix))]
    return None;
}

impl OwnFile {
    pub fn open(options: &mut OpenOptions, path: &Path) -> io::Result<Self> {
        // Without the flag, opening a FIFO that has no reader would block.
        #[cfg(unix)]
        options.custom_flags(libc::O_NONBLOCK);
        let file = options.open(path)?;
        Ok(Self { identity: identity(&file.metadata()?), file: Some(file) })
    }

    /// Call it before each use.
    pub fn get(&self) -> io::Result<&File> {
        let is_ours = |file: &&File| file.metadata().is_ok_and(|metadata| identity(&metadata) == self.identity);
        self.file.as_ref().filter(is_ours).ok_or_else(|| io::Error::other("the program has closed it"))
    }

    pub fn is_same_file(&self, other: &Self) -> bool {
        self.identity == other.identity
    }
}

impl Drop for OwnFile {
    fn drop(&mut self) {
        if self.get().is_err() {
            core::mem::forget(self.file.take());
        }
    }
}
