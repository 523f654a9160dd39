//! The one way in which the library opens a file.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::path::Path;
use std::time::SystemTime;

/// A file that is neither written nor closed once its descriptor may be the program's.
///
/// A daemon closes all descriptors, ours too, and the next file that it opens takes the same number.
pub struct OwnFile {
    /// `None` only while it is dropped.
    file: Option<File>,
    identity: Identity,
}

/// The device, the inode and the time of creation, as far as the system has them. Inodes are reused.
#[derive(Clone, Copy, PartialEq)]
struct Identity(u64, u64, Option<SystemTime>);

impl Identity {
    fn of(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (device, inode) = (std::os::unix::fs::MetadataExt::dev(metadata), std::os::unix::fs::MetadataExt::ino(metadata));
        #[cfg(not(unix))]
        let (device, inode) = (0, 0);
        Self(device, inode, metadata.created().ok())
    }
}

impl OwnFile {
    pub fn open(options: &mut OpenOptions, path: &Path) -> io::Result<Self> {
        // Without the flag, opening a FIFO that has no reader would block.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(options, libc::O_NONBLOCK);
        let file = options.open(path)?;
        Ok(Self { identity: Identity::of(&file.metadata()?), file: Some(file) })
    }

    /// Call it before each use.
    pub fn get(&self) -> io::Result<&File> {
        let is_ours = |file: &&File| file.metadata().is_ok_and(|metadata| Identity::of(&metadata) == self.identity);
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
