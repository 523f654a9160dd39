//! Which files a measured run has used, from the list of system calls in Valgrind's logs.
//!
//! A count says nothing of the code if the work depends on a file that only one side should have had.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::Result;
use regex::Regex;

use super::output::{COUNTS, LOG};

/// A call whose first path is absolute or starts at the working directory, which is the descriptor -100. Valgrind writes a
/// path after its address, as in `sys_openat ( 4294967196, 0x1fff0000d0(a.txt), 524288 )`.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let path = r"0x[0-9a-f]+\((.+?)\)";
    Regex::new(&format!(r"sys_(\w+) ?\( ?(?:(-?\d+), )?{path}(?:, (?:-?\d+, )?{path}|, (\d+)|,| \))"))
        .expect("it is valid")
});
const WORKING_DIRECTORY: [&str; 2] = ["-100", "4294967196"];

/// The flags of `open` that say whether it reads or writes, and the one that empties the file.
const ACCESS_MODE: u64 = 0o3;
const TRUNCATE: u64 = 0o1000;

/// Absolute paths, which need not exist.
#[derive(Default)]
pub struct UsedFiles {
    /// Those that it opened for reading, or only asked about.
    pub sought: BTreeSet<PathBuf>,
    /// Those that it opened for reading.
    pub read: BTreeSet<PathBuf>,
    /// Those that one process read, and then replaced.
    rewritten: BTreeSet<PathBuf>,
    /// The programs that it ran.
    pub started: BTreeSet<PathBuf>,
}

impl UsedFiles {
    /// `folder` has Valgrind's files, and `here` is the run's working directory.
    pub fn of_run(folder: &Path, here: &Path) -> Result<Self> {
        let mut used = Self::default();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let mut lines = BufReader::new(File::open(entry.path())?).split(b'\n').map_while(Result::ok);
            if name.starts_with(LOG) {
                let mut of_process = Self::default();
                for line in lines {
                    of_process.add_call(&String::from_utf8_lossy(&line), here);
                }
                used.merge(of_process);
            } else if name.starts_with(COUNTS) {
                let command =
                    lines.find_map(|line| Some(String::from_utf8_lossy(line.strip_prefix(b"cmd: ")?).into_owned()));
                used.started.extend(command.iter().filter_map(|it| it.split(' ').next()).map(|it| absolute(here, it)));
            }
        }
        Ok(used)
    }

    fn add_call(&mut self, line: &str, here: &Path) {
        let Some(call) = CALL.captures(line) else { return };
        let text = |group| call.get(group).map(|it| it.as_str());
        if text(2).is_some_and(|folder| !WORKING_DIRECTORY.contains(&folder)) && !call[3].starts_with('/') {
            return;
        }
        let path = absolute(here, &call[3]);
        let flags = text(5).and_then(|flags| flags.parse::<u64>().ok()).unwrap_or(0);
        let replaced = match &call[1] {
            "open" | "openat" if flags & TRUNCATE != 0 => Some(path),
            "open" | "openat" if flags & ACCESS_MODE == 0 => {
                self.read.insert(path.clone());
                self.sought.insert(path);
                None
            }
            name if name.starts_with("rename") => text(4).map(|new| absolute(here, new)),
            name if name.contains("stat") || name.contains("access") => {
                self.sought.insert(path);
                None
            }
            _ => None,
        };
        self.rewritten.extend(replaced.filter(|path| self.read.contains(path)));
    }

    pub fn merge(&mut self, other: Self) {
        self.sought.extend(other.sought);
        self.read.extend(other.read);
        self.rewritten.extend(other.rewritten);
        self.started.extend(other.started);
    }

    /// The files by which an earlier run may have told this one what work to skip. They were written after `built`, and
    /// this run either read them before it replaced them, or left them as they were when it `began`.
    pub fn caches(&self, built: SystemTime, began: SystemTime) -> impl Iterator<Item = &PathBuf> {
        self.sought.iter().filter(move |path| {
            let is_made_up = ["/proc", "/sys", "/dev"].iter().any(|folder| path.starts_with(folder));
            let file = path.metadata().ok().filter(|file| file.is_file() && !is_made_up);
            let written = file.and_then(|file| file.modified().ok());
            // Times of files are coarse, but Valgrind takes far longer than one step of them to start.
            written.is_some_and(|written| written >= built && (written <= began || self.rewritten.contains(*path)))
        })
    }
}

/// Resolves `..` without asking the system, since the file may not exist.
pub fn absolute(here: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut absolute = PathBuf::new();
    for part in here.join(path).components() {
        if part == Component::ParentDir {
            absolute.pop();
        } else {
            absolute.push(part);
        }
    }
    absolute
}

/// The time that a file would get if it were written now. It may be a little behind the clock.
pub fn file_time() -> Result<SystemTime> {
    Ok(tempfile::tempfile()?.metadata()?.modified()?)
}
