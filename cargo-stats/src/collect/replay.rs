//! Gives several workloads the same standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::process::{ChildStdin, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

/// What has been read so far. It is read on demand, since an input that nobody wants may never end.
#[derive(Clone, Default)]
pub struct StdinReplay {
    chunks: Arc<Mutex<Vec<Arc<[u8]>>>>,
    has_ended: Arc<AtomicBool>,
}

static FILE: LazyLock<Option<(File, u64)>> = LazyLock::new(redirected_file);

impl StdinReplay {
    /// `None` on a terminal, where the user answers each workload.
    pub fn of_stdin() -> Option<Self> {
        static SHARED: LazyLock<StdinReplay> = LazyLock::new(StdinReplay::default);
        (!io::stdin().is_terminal()).then(|| SHARED.clone())
    }

    /// The standard input of one run. A file stays a file, since a program may treat a pipe differently. A pipe is to be
    /// given to [`feed`](Self::feed).
    pub fn open(&self) -> io::Result<Stdio> {
        let Some((file, start)) = &*FILE else { return Ok(Stdio::piped()) };
        let mut file = file.try_clone()?;
        file.seek(SeekFrom::Start(*start))?;
        Ok(file.into())
    }

    pub fn feed(&self, mut workload: ChildStdin) {
        let replay = self.clone();
        thread::spawn(move || (0..).map_while(|index| replay.chunk(index)).try_for_each(|it| workload.write_all(&it)));
    }

    /// `None` for a pipe that has not been read to its end.
    pub fn size(&self) -> Option<u64> {
        if let Some((file, start)) = &*FILE {
            return file.metadata().ok()?.len().checked_sub(*start);
        }
        let chunks = self.chunks.lock().ok().filter(|_| self.has_ended.load(Relaxed))?;
        Some(chunks.iter().map(|chunk| chunk.len() as u64).sum())
    }

    fn chunk(&self, index: usize) -> Option<Arc<[u8]>> {
        let kept = || self.chunks.lock().ok()?.get(index).cloned();
        kept().or_else(|| {
            let mut stdin = io::stdin().lock();
            // The earlier workload's thread may have read it while this one waited for the lock.
            kept().or_else(|| {
                let mut buffer = vec![0; 1 << 16];
                let length = stdin.read(&mut buffer).ok()?;
                if length == 0 {
                    self.has_ended.store(true, Relaxed);
                    return None;
                }
                self.chunks.lock().ok()?.push(buffer[..length].into());
                kept()
            })
        })
    }
}

/// The file that standard input is, if it is one, and the position in it.
#[cfg(unix)]
fn redirected_file() -> Option<(File, u64)> {
    use std::os::fd::AsFd;
    let mut file = File::from(io::stdin().as_fd().try_clone_to_owned().ok()?);
    let start = file.stream_position().ok()?;
    file.metadata().is_ok_and(|it| it.is_file()).then_some((file, start))
}

/// Windows calls a pipe a file too, so there every input is replayed.
#[cfg(not(unix))]
fn redirected_file() -> Option<(File, u64)> {
    None
}
