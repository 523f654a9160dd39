//! Writes that go straight to a descriptor, raise no signal, and do not wait for ever.

use core::mem::{self, ManuallyDrop};
use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::OnceLock;
use std::time::Instant;

use super::signals::without_write_signals;
use crate::backend::live::sys::common::Stream;

/// How long a reader, or another process's lock, may hold up a write before it is given up.
const PATIENCE: Duration = Duration::from_secs(5);

/// Appends under a lock on the file, and undoes a partial write. Without the lock it still writes, but cannot undo.
pub fn append(file: &File, bytes: &[u8]) -> io::Result<()> {
    let locked = lock(file, libc::F_SETLK, libc::F_WRLCK as _, PATIENCE).is_ok();
    let start = file.metadata().ok().filter(|metadata| locked && metadata.is_file()).map(|metadata| metadata.len());
    let written = write_file(file, bytes);
    if let (Err(_), Some(start)) = (&written, start) {
        let _ = file.set_len(start);
    }
    if locked {
        let _ = lock(file, libc::F_SETLK, libc::F_UNLCK as _, PATIENCE);
    }
    written
}

/// Locks a file until it is closed. False if another process has it, or on Linux another copy of this library.
pub fn claim(file: &File) -> bool {
    #[cfg(target_os = "linux")]
    use libc::F_OFD_SETLK as COMMAND;
    #[cfg(not(target_os = "linux"))]
    use libc::F_SETLK as COMMAND;
    !lock(file, COMMAND, libc::F_WRLCK as _, Duration::ZERO).is_err_and(|error| is_busy(&error))
}

fn is_busy(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EAGAIN | libc::EACCES))
}

/// A lock of `F_SETLK` belongs to the process, so it also works between a parent and the child that inherited its file.
fn lock(file: &File, command: libc::c_int, kind: libc::c_short, patience: Duration) -> io::Result<()> {
    // SAFETY: zero is valid for every field, and selects the whole file.
    let mut request: libc::flock = unsafe { mem::zeroed() };
    request.l_type = kind;
    let start = Instant::now();
    // SAFETY: the descriptor is open, and `request` is what both commands expect.
    while unsafe { libc::fcntl(file.as_raw_fd(), command, &raw const request) } != 0 {
        let error = io::Error::last_os_error();
        if !is_busy(&error) || start.elapsed() >= patience {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

pub fn write_file(file: &File, bytes: &[u8]) -> io::Result<()> {
    without_write_signals(|| write_all(file, bytes))
}

fn write_all(mut file: &File, mut bytes: &[u8]) -> io::Result<()> {
    if file.metadata()?.is_file() {
        return file.write_all(bytes);
    }
    while !bytes.is_empty() {
        wait_for_room(file)?;
        // A pipe that polls as writable has room for this much.
        match file.write(&bytes[..bytes.len().min(libc::PIPE_BUF)]) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(written) => bytes = &bytes[written..],
            Err(error) if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

fn wait_for_room(file: &File) -> io::Result<()> {
    /// The descriptors whose last write timed out: a bit for each of 0 to 2, and one for all the rest. A stalled one is
    /// not waited for again until it takes a write. Otherwise each of a million remarks would wait in turn.
    static STALLED: AtomicU8 = AtomicU8::new(0);
    let bit = 1 << file.as_raw_fd().min(3);
    let patience = if STALLED.load(Relaxed) & bit == 0 { PATIENCE } else { Duration::ZERO };
    let start = Instant::now();
    let mut request = libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLOUT, revents: 0 };
    loop {
        let left = patience.saturating_sub(start.elapsed());
        // SAFETY: `request` is one valid entry.
        if unsafe { libc::poll(&raw mut request, 1, left.as_millis() as libc::c_int) } > 0 {
            STALLED.fetch_and(!bit, Relaxed);
            return Ok(());
        }
        if left.is_zero() {
            STALLED.fetch_or(bit, Relaxed);
            return Err(io::Error::new(ErrorKind::TimedOut, "nothing is reading it"));
        }
    }
}

type StreamId = (libc::dev_t, libc::ino_t);

/// What each stream was when the program started.
static ORIGINAL_STREAMS: OnceLock<[Option<StreamId>; 2]> = OnceLock::new();

pub fn remember_streams() {
    let _ = ORIGINAL_STREAMS.set([Stream::Output, Stream::Error].map(identity));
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
    let is_original = || ORIGINAL_STREAMS.get().is_none_or(|originals| originals[stream as usize] == identity(stream));
    flags < 0 || flags & libc::FD_CLOEXEC != 0 && !is_original()
}

fn identity(stream: Stream) -> Option<StreamId> {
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
