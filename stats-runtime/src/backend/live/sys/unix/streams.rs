//! Standard output and standard error, which a program may close, redirect, or keep locked.

use core::mem::ManuallyDrop;
use std::fs::File;
use std::io;
use std::os::fd::FromRawFd;
use std::sync::OnceLock;

use super::write::write_file;
use crate::backend::live::sys::Stream;

type Identity = (libc::dev_t, libc::ino_t);

/// What each stream was when the program started.
static ORIGINALS: OnceLock<[Option<Identity>; 2]> = OnceLock::new();

pub fn remember() {
    let _ = ORIGINALS.set([Stream::Output, Stream::Error].map(identity));
}

/// Bypasses `std`'s lock on the stream, which another thread may hold for ever.
pub fn write_stream(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    if is_gone(stream) {
        return Err(io::Error::other("it is closed"));
    }
    // SAFETY: the standard descriptors are the process's to use, and this one is not closed here.
    write_file(&ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor(stream)) }), bytes)
}

/// After a stream is closed, the next file that is opened takes its number, and a report would spoil that file. Rust
/// opens every file as close-on-exec, and a redirection with `dup2` never is.
fn is_gone(stream: Stream) -> bool {
    // SAFETY: it only reads the flags of a descriptor.
    let flags = unsafe { libc::fcntl(descriptor(stream), libc::F_GETFD) };
    let is_original = || ORIGINALS.get().is_none_or(|originals| originals[stream as usize] == identity(stream));
    flags < 0 || flags & libc::FD_CLOEXEC != 0 && !is_original()
}

fn identity(stream: Stream) -> Option<Identity> {
    // SAFETY: zero is valid for every field, and `status` is a valid place for the result.
    unsafe {
        let mut status: libc::stat = core::mem::zeroed();
        (libc::fstat(descriptor(stream), &raw mut status) == 0).then_some((status.st_dev as _, status.st_ino as _))
    }
}

fn descriptor(stream: Stream) -> libc::c_int {
    match stream {
        Stream::Output => libc::STDOUT_FILENO,
        Stream::Error => libc::STDERR_FILENO,
    }
}
