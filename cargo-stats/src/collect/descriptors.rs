//! Refuses to run a workload more than once if it reads from a descriptor that we inherited, as with `3< file` or
//! `<(command)`. What one run has read is gone for the next, which would do less work.
//!
//! Shells and CI runners also pass on descriptors that the workload never touches. Those are left alone.

use std::fs::{self, File};
use std::io::Seek;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::fs::FileTypeExt;
use std::process::Command;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::{env, io};

use anyhow::{Result, bail};
use regex::Regex;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{OFlags, fcntl_getfl};

static INHERITED: LazyLock<Vec<Inherited>> = LazyLock::new(|| {
    let entries = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    let numbers = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    // Each run gets its own descriptors 0 to 2.
    numbers.filter(|number| *number > 2 && !is_jobserver(*number)).filter_map(Inherited::new).collect()
});

static RUNS: AtomicUsize = AtomicUsize::new(0);

/// Call this before each run of a workload.
pub fn note_run(command: &Command) {
    RUNS.fetch_add(1, Relaxed);
    for pipe in INHERITED.iter().filter(|it| matches!(it.at_first, Progress::Pipe { .. })) {
        pipe.is_named.fetch_or(names(command, pipe.number), Relaxed);
    }
}

/// Call this after each run. Only then is it known what the run has read.
pub fn check() -> Result<()> {
    let Some(Inherited { number, .. }) = INHERITED.iter().find(|it| RUNS.load(Relaxed) > 1 && it.is_used()) else {
        return Ok(());
    };
    bail!(
        "the program reads /dev/fd/{number}, as from `<(…)` or `{number}< file`. Only one run can read that, and this \
         command runs the program again. Give the program the path of a file"
    )
}

/// A file or a pipe that is open only for reading.
struct Inherited {
    number: RawFd,
    /// Our own copy of the descriptor.
    file: File,
    at_first: Progress,
    /// An argument or a variable names this pipe. A pipe that is being refilled does not show that it was read.
    is_named: AtomicBool,
}

#[derive(Clone, Copy)]
enum Progress {
    File { position: u64 },
    Pipe { waiting_bytes: u64, has_writer: bool },
}

impl Inherited {
    fn new(number: RawFd) -> Option<Self> {
        let file = copy_if_inherited(number)?;
        let is_read_only = fcntl_getfl(&file).ok()? & OFlags::RWMODE == OFlags::RDONLY;
        let at_first = Progress::of(&file).ok().filter(|_| is_read_only)?;
        Some(Self { number, file, at_first, is_named: AtomicBool::new(false) })
    }

    fn is_used(&self) -> bool {
        let has_moved = match (self.at_first, Progress::of(&self.file)) {
            (Progress::File { position: before }, Ok(Progress::File { position })) => position != before,
            (
                Progress::Pipe { waiting_bytes: before, has_writer: had_writer },
                Ok(Progress::Pipe { waiting_bytes, has_writer }),
            ) => waiting_bytes < before || waiting_bytes == 0 && had_writer && !has_writer,
            _ => true,
        };
        has_moved || self.is_named.load(Relaxed)
    }
}

impl Progress {
    fn of(mut file: &File) -> io::Result<Self> {
        if !file.metadata()?.file_type().is_fifo() {
            return Ok(Self::File { position: file.stream_position()? });
        }
        let mut events = [PollFd::new(&file, PollFlags::IN)];
        poll(&mut events, Some(&Timespec::default()))?;
        let has_writer = !events[0].revents().contains(PollFlags::HUP);
        Ok(Self::Pipe { waiting_bytes: rustix::io::ioctl_fionread(file)?, has_writer })
    }
}

#[allow(unsafe_code)]
fn copy_if_inherited(number: RawFd) -> Option<File> {
    // SAFETY: `F_GETFD` takes no pointer, and only fails if the descriptor is closed.
    let is_inherited = unsafe { libc::fcntl(number, libc::F_GETFD) } == 0;
    // SAFETY: The descriptor is open and lacks `FD_CLOEXEC`, which std sets on all that it opens. So nothing in this process
    // owns it, or will close it.
    let borrowed = is_inherited.then(|| unsafe { BorrowedFd::borrow_raw(number) })?;
    borrowed.try_clone_to_owned().ok().map(File::from)
}

/// Make's other jobs read from this pipe all the time. `MAKEFLAGS` names its two ends, as in `--jobserver-auth=3,4`.
fn is_jobserver(number: RawFd) -> bool {
    env::var("MAKEFLAGS").is_ok_and(|flags| flags.contains(&format!("={number},")))
}

fn names(command: &Command, number: RawFd) -> bool {
    let path = Regex::new(&format!(r"/(?:dev|proc/self)/fd/{number}\b")).expect("it is valid");
    let mut words = command.get_args().chain(command.get_envs().filter_map(|(_, value)| value));
    words.any(|word| path.is_match(&word.to_string_lossy()))
}
