//! The target folders that scratch projects take turns to build in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Condvar, Mutex};
use std::thread;

static TAKEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static FREED: Condvar = Condvar::new();

/// The use of a target folder. Cargo takes packages of one name for each other, so it serves one project at a time.
pub struct Turn {
    pub folder: PathBuf,
    pub has_library: bool,
}

impl Turn {
    /// For a project that does not build the library. It never waits, since a new folder costs nothing.
    pub fn plain() -> Self {
        Self { folder: take("plain", usize::MAX), has_library: false }
    }

    /// Each of these folders compiles the library anew, so there is at most one for each core.
    pub fn with_library() -> Self {
        Self { folder: take("library", thread::available_parallelism().map_or(1, Into::into)), has_library: true }
    }
}

/// Waits until one of the first `most` folders of this kind is free. The first is preferred, since it has built most.
fn take(kind: &str, most: usize) -> PathBuf {
    let folders = || (0..most).map(|number| Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{kind}-{number}")));
    let mut taken = FREED.wait_while(TAKEN.lock().unwrap(), |taken| folders().all(|it| taken.contains(&it))).unwrap();
    let folder = folders().find(|it| !taken.contains(it)).unwrap();
    taken.insert(folder.clone());
    folder
}

impl Drop for Turn {
    fn drop(&mut self) {
        TAKEN.lock().unwrap().remove(&self.folder);
        FREED.notify_all();
    }
}
