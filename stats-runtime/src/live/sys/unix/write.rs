//! Writes that go straight to a descriptor, raise no signal, and do not wait for ever.

use core::mem::{self, ManuallyDrop};
use core::ptr;
use core::sync::atomic::AtomicU8;
use core::sync::atomic::Ordering::Relaxed;
use core::time::Duration;
use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Instant;

use crate::live::sys::Stream;

/// How long a reader, or another process's lock, may hold up a write before it is given up.
const PATIENCE: Duration = Duration::from_secs(5);

/// Bypasses `std`'s lock on the stream, which another thread may hold for ever.
pub fn write_stream(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    let descriptor = match stream {
        Stream::Output => libc::STDOUT_FILENO,
        Stream::Error => libc::STDERR_FILENO,
    };
    // SAFETY: the standard descriptors are the process's to use, and this one is not closed here.
    write_file(&ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) }), bytes)
}

pub fn open_to_append(path: &Path) -> io::Result<File> {
    // Without the flag, opening a FIFO that has no reader would block.
    OpenOptions::new().append(true).create(true).custom_flags(libc::O_NONBLOCK).open(path)
}

/// Adds all of `bytes` to a file that other processes may append to, or none of them.
pub fn append(file: &File, bytes: &[u8]) -> io::Result<()> {
    let locked = lock(file, libc::F_WRLCK as _);
    let start = file.metadata().ok().filter(|metadata| locked && metadata.is_file()).map(|metadata| metadata.len());
    let written = write_file(file, bytes);
    if let (Err(_), Some(start)) = (&written, start) {
        let _ = file.set_len(start);
    }
    if locked {
        lock(file, libc::F_UNLCK as _);
    }
    written
}

/// A record lock belongs to the process, so it also works between a parent and the child that inherited its file.
fn lock(file: &File, kind: libc::c_short) -> bool {
    // SAFETY: zero is valid for every field, and selects the whole file.
    let mut request: libc::flock = unsafe { mem::zeroed() };
    request.l_type = kind;
    let start = Instant::now();
    // SAFETY: the descriptor is open, and `request` is what the command expects.
    while unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETLK, &raw const request) } != 0 {
        let busy = matches!(io::Error::last_os_error().raw_os_error(), Some(libc::EAGAIN | libc::EACCES));
        if !busy || start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    true
}

pub fn write_file(mut file: &File, mut bytes: &[u8]) -> io::Result<()> {
    let _quiet = WithoutSignals::new();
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
    /// Bits by descriptor, the standard ones apart from the rest. One that timed out is not waited for again until it
    /// takes a write, or each of a million remarks would wait in turn.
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

/// Blocks the signals with which a failed write kills a process, and discards those that it raises.
struct WithoutSignals {
    previous_mask: libc::sigset_t,
}

impl WithoutSignals {
    const SIGNALS: [libc::c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];

    fn new() -> Self {
        let mut previous_mask = signal_set(&[]);
        // SAFETY: both sets are initialized.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, &signal_set(&Self::SIGNALS), &raw mut previous_mask) };
        Self { previous_mask }
    }
}

impl Drop for WithoutSignals {
    fn drop(&mut self) {
        let mut pending = signal_set(&[]);
        // SAFETY: every set is initialized, and `sigwait` returns at once for a signal that is pending.
        unsafe {
            libc::sigpending(&raw mut pending);
            for signal in Self::SIGNALS {
                let was_blocked = libc::sigismember(&raw const self.previous_mask, signal) == 1;
                if !was_blocked && libc::sigismember(&raw const pending, signal) == 1 {
                    libc::sigwait(&signal_set(&[signal]), &mut 0);
                }
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, &raw const self.previous_mask, ptr::null_mut());
        }
    }
}

fn signal_set(signals: &[libc::c_int]) -> libc::sigset_t {
    // SAFETY: a set is plain integers, and `sigemptyset` initializes it.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&raw mut set);
        for signal in signals {
            libc::sigaddset(&raw mut set, *signal);
        }
        set
    }
}
