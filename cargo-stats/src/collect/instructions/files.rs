//! Which files a measured run has used, from the list of system calls in Valgrind's logs.
//!
//! A count says nothing of the code if the work depends on a file that only one side should have had.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::Result;
use regex::Regex;

use super::files_at_start::is_target_folder;
use super::output::LOG;
use crate::input::files::{absolute, has_any_in};

/// A call whose first path is absolute or starts at the working directory, which is the descriptor -100. Valgrind writes a
/// path after its address, as in `sys_openat ( 4294967196, 0x1fff0000d0(a.txt), 524288 )`.
static CALL: LazyLock<Regex> = LazyLock::new(|| {
    let path = r"0x[0-9a-f]+\((.+?)\)";
    Regex::new(&format!(r"sys_(\w+) ?\( ?(?:(-?\d+), )?{path}(?:, (?:-?\d+, )?{path}|, (\d+)|,| \))"))
        .expect("it is valid")
});
static READ_OF_STDIN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"sys_(?:p?read\w*|splice|copy_file_range) ?\( ?0,").expect("it is valid"));
const WORKING_DIRECTORY: [&str; 2] = ["-100", "4294967196"];

/// How `readlink` fails with `EINVAL`.
const NOT_A_LINK: &str = "Failure(0x16)";

/// Flags of `open`. The lowest two bits say whether it reads or writes.
const ACCESS_MODE: u64 = 0o3;
const READ_ONLY: u64 = 0;
const MUST_BE_NEW: u64 = 0o200;
const TRUNCATE: u64 = 0o1000;

/// Absolute paths, which need not exist.
#[derive(Default)]
pub struct UsedFiles {
    /// Those that it read, or only asked about.
    pub sought: BTreeSet<PathBuf>,
    /// Those that it opened without emptying them.
    pub read: BTreeSet<PathBuf>,
    /// Those that a process asked about before it had written them.
    asked_about: BTreeSet<PathBuf>,
    /// Those that it opened for writing, or renamed a file to.
    written: BTreeSet<PathBuf>,
    /// Those that one process read and then wrote, or opened for both.
    updated: BTreeSet<PathBuf>,
    /// The folders that it made, or would have made if they had not been there.
    made: BTreeSet<PathBuf>,
    /// The programs that it ran, other than the first. Each is among those that it read.
    pub started: BTreeSet<PathBuf>,
    /// Some process had a second thread. The same logs show this.
    pub has_threads: bool,
    /// Some process read from its standard input.
    has_read_stdin: bool,
}

impl UsedFiles {
    /// `folder` has Valgrind's files, and `start` is the working directory in which the run began.
    pub fn of_run(folder: &Path, helper: &Path, start: &Path) -> Result<Self> {
        let lines = |file: &Path| {
            let lines = BufReader::new(File::open(file)?).split(b'\n').map_while(Result::ok);
            anyhow::Ok(lines.map(|line| String::from_utf8_lossy(&line).into_owned()))
        };
        let mut used = Self::default();
        // A process has a log for each program that it ran.
        for entry in fs::read_dir(folder)? {
            let log = entry?.path();
            if !log.file_name().and_then(|name| name.to_str()).is_some_and(|name| name.starts_with(LOG)) {
                continue;
            }
            let (mut of_program, mut here) = (Self::default(), start.to_owned());
            for line in lines(&log)? {
                of_program.has_threads |= is_from_a_second_thread(&line);
                of_program.has_read_stdin |= READ_OF_STDIN.is_match(&line);
                if let Some(next) = of_program.add_call(&line, &here) {
                    here = next;
                }
            }
            used.merge(of_program);
        }
        // Our helper library is loaded from `helper`, and appends to a file in `folder`.
        let ours = [folder, helper].map(|folder| absolute(start, folder));
        used.sought.retain(|path| !ours.iter().any(|folder| path.starts_with(folder)));
        Ok(used)
    }

    /// Returns the new working directory, if the call has changed it.
    fn add_call(&mut self, line: &str, here: &Path) -> Option<PathBuf> {
        let call = CALL.captures(line)?;
        let text = |group| call.get(group).map(|it| it.as_str());
        if text(2).is_some_and(|folder| !WORKING_DIRECTORY.contains(&folder)) && !call[3].starts_with('/') {
            return None;
        }
        let path = absolute(here, &call[3]);
        let flags = text(5).and_then(|flags| flags.parse::<u64>().ok()).unwrap_or(0);
        match &call[1] {
            "chdir" if line.contains("Success") => return Some(path),
            "mkdir" | "mkdirat" => _ = self.made.insert(path),
            "open" | "openat" => self.add_open(path, flags),
            // A search of `PATH` tries paths that do not exist.
            "execve" => {
                self.started.extend(path.is_file().then(|| path.clone()));
                self.add_open(path, READ_ONLY);
            }
            "link" | "linkat" => self.sought.extend([path].into_iter().chain(text(4).map(|new| absolute(here, new)))),
            "symlink" | "symlinkat" => self.sought.extend(text(4).map(|new| absolute(here, new))),
            // `canonicalize` calls `readlink` on every folder of a path. Those calls fail, and tell the program nothing.
            "readlink" | "readlinkat" if !line.contains(NOT_A_LINK) => _ = self.sought.insert(path),
            // Removing or renaming a file is also a way to ask whether it is there.
            "unlink" | "unlinkat" => self.add_question(path),
            name if name.starts_with("rename") => {
                self.add_question(path);
                if let Some(new) = text(4) {
                    self.add_write(absolute(here, new));
                }
            }
            name if name.contains("stat") || name.contains("access") => self.add_question(path),
            _ => {}
        }
        None
    }

    fn add_question(&mut self, path: PathBuf) {
        self.asked_about.extend((!self.written.contains(&path)).then(|| path.clone()));
        self.sought.insert(path);
    }

    fn add_open(&mut self, path: PathBuf, flags: u64) {
        if flags & MUST_BE_NEW != 0 {
            // This fails if the file is there, so it is also a way to ask.
            self.updated.extend(self.read.contains(&path).then(|| path.clone()));
            self.sought.insert(path);
            return;
        }
        // Even a program that only appends can ask how long the file is, and resume from there.
        if flags & TRUNCATE == 0 {
            self.sought.insert(path.clone());
            if !self.written.contains(&path) {
                self.read.insert(path.clone());
            }
        }
        if flags & ACCESS_MODE != READ_ONLY {
            self.add_write(path);
        }
    }

    fn add_write(&mut self, path: PathBuf) {
        if self.read.contains(&path) {
            self.updated.insert(path.clone());
        }
        self.written.insert(path);
    }

    pub fn merge(&mut self, other: Self) {
        self.sought.extend(other.sought);
        self.read.extend(other.read);
        self.asked_about.extend(other.asked_about);
        self.written.extend(other.written);
        self.updated.extend(other.updated);
        self.made.extend(other.made);
        self.started.extend(other.started);
        self.has_threads |= other.has_threads;
        self.has_read_stdin |= other.has_read_stdin;
    }

    pub fn has_stdin(&self) -> bool {
        self.has_read_stdin || ["/dev/stdin", "/dev/fd/0"].iter().any(|path| self.read.contains(Path::new(path)))
    }

    /// Whether it is a program that a run started, or a library that one loaded.
    pub fn is_code(&self, file: &Path) -> bool {
        let is_library =
            file.file_name().is_some_and(|name| name.to_string_lossy().split('.').skip(1).any(|it| it == "so"));
        self.started.contains(file) || is_library && self.read.contains(file) && file.is_file()
    }

    /// What was there before a run that `began` at this time, and could have told it what work to do. The run's own
    /// outputs are not among these. Each comes with the time at which it was last changed.
    pub fn found(&self, began: SystemTime) -> impl Iterator<Item = (&PathBuf, SystemTime)> {
        let is_ordinary = |path: &&PathBuf| {
            // The system rewrites the loader's list of libraries whenever it installs a package.
            let systems = ["/proc", "/sys", "/dev", "/etc/ld.so.cache"];
            // Unlike the rest of `/dev`, `/dev/shm` holds ordinary files, so a cache may be there.
            !systems.iter().any(|folder| path.starts_with(folder)) || path.starts_with("/dev/shm")
        };
        self.sought.union(&self.made).filter(is_ordinary).filter_map(move |path| {
            // A link tells the program something, whatever it leads to.
            let link = path.symlink_metadata().ok().filter(|it| it.is_symlink()).and_then(|it| it.modified().ok());
            Some((path, link.filter(|changed| *changed <= began).max(self.time_if_found(path, began))?))
        })
    }

    /// What a run saw in a folder that it found and listed. Each entry comes with a time at which it was there.
    pub fn listed_in(&self, folder: &Path, began: SystemTime) -> impl Iterator<Item = (PathBuf, SystemTime)> {
        let entries = self.read.contains(folder).then(|| fs::read_dir(folder).ok()).flatten().into_iter().flatten();
        entries.flatten().filter_map(move |entry| {
            let (path, file) = (entry.path(), entry.metadata().ok()?);
            let made = file.created().or_else(|_| file.modified()).ok()?;
            // An output may have been made anew, in place of the one that an earlier run had left.
            let was_there = made <= began || self.written.contains(&path);
            (was_there && !is_target_folder(&path)).then_some((path, made))
        })
    }

    /// As [`found`](Self::found), for one file or folder. Links are followed.
    fn time_if_found(&self, path: &Path, began: SystemTime) -> Option<SystemTime> {
        let file = path.metadata().ok()?;
        // Times of files are coarse, but Valgrind takes far longer than one step of them to start.
        let is_old = |time: &SystemTime| *time <= began;
        // A cache may give an entry the date of its last hit, of its expiry, or of its source. It cannot set the time of birth.
        let made_before = file.created().ok().filter(is_old);
        let changed = file.modified().ok().filter(|time| *time <= SystemTime::now()).max(made_before)?;
        if !file.is_dir() {
            // An empty file that is opened for both reading and writing is only a lock.
            let is_updated = self.updated.contains(path) && file.len() > 0;
            let is_asked_about = self.asked_about.contains(path);
            let was_there = made_before.is_some() || is_old(&changed);
            let is_state = is_updated || if self.written.contains(path) { is_asked_about } else { was_there };
            return (file.is_file() && is_state).then_some(changed);
        }
        if self.read.contains(path) {
            return made_before.or(Some(changed).filter(is_old));
        }
        // `create_dir_all` tries to make a folder, and then asks whether it is there.
        let is_only_made =
            self.made.contains(path) && (self.asked_about.contains(path) || has_any_in(&self.written, path));
        // Other programs add to folders such as `/tmp`, so only the time at which it was made says anything.
        made_before.filter(|_| !is_only_made)
    }

    /// Whether it read this file or folder, or something in the folder.
    pub fn has_read_in(&self, path: &Path) -> bool {
        has_any_in(&self.read, path)
    }
}

/// A line starts with the process and Valgrind's number for the thread, as in `SYSCALL[4711,1](257)`.
fn is_from_a_second_thread(line: &str) -> bool {
    line.strip_prefix("SYSCALL[").and_then(|rest| rest.split_once(']')).is_some_and(|(ids, _)| !ids.ends_with(",1"))
}

/// The time that a file would get if it were written now. It may be a little behind the clock.
pub fn file_time() -> Result<SystemTime> {
    Ok(tempfile::tempfile()?.metadata()?.modified()?)
}
