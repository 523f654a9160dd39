//! Gives several workloads the same standard input.

use std::io::{self, IsTerminal, Read, Write};
use std::process::ChildStdin;
use std::sync::{Arc, LazyLock, Mutex};
use std::thread;

/// What has been read so far. It is read on demand, since an input that nobody wants may never end.
#[derive(Clone, Default)]
pub struct StdinReplay(Arc<Mutex<Vec<Arc<[u8]>>>>);

impl StdinReplay {
    /// `None` on a terminal, where the user answers each workload.
    pub fn of_stdin() -> Option<Self> {
        static SHARED: LazyLock<StdinReplay> = LazyLock::new(StdinReplay::default);
        (!io::stdin().is_terminal()).then(|| SHARED.clone())
    }

    pub fn feed(&self, mut workload: ChildStdin) {
        let replay = self.clone();
        thread::spawn(move || (0..).map_while(|index| replay.chunk(index)).try_for_each(|it| workload.write_all(&it)));
    }

    fn chunk(&self, index: usize) -> Option<Arc<[u8]>> {
        let kept = || self.0.lock().ok()?.get(index).cloned();
        kept().or_else(|| {
            let mut stdin = io::stdin().lock();
            // The earlier workload's thread may have read it while this one waited for the lock.
            kept().or_else(|| {
                let mut buffer = vec![0; 1 << 16];
                let length = stdin.read(&mut buffer).ok().filter(|length| *length > 0)?;
                self.0.lock().ok()?.push(buffer[..length].into());
                kept()
            })
        })
    }
}
