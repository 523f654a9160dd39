//! Reads many files on every core, holding only the totals.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, anyhow};

use super::files::{self, Found};
use super::total::Total;
use super::{scan, text};
use crate::console;

/// More would only wait for the folder's listing, and each has its own totals.
const MAX_THREADS: usize = 8;
const BUFFER_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Batch {
    pub total: Total,
    /// How many files held a report.
    pub files: u64,
    pub disabled: Places,
    pub unclosed: Places,
}

/// How many places something was seen in, and the first by name.
#[derive(Default)]
pub struct Places {
    pub count: u64,
    pub first: Option<String>,
}

impl Places {
    fn add(&mut self, count: u64, place: Option<String>) {
        self.count += count;
        self.first = self.first.take().into_iter().chain(place).min();
    }
}

/// What a file's name promises.
#[derive(PartialEq)]
enum Promise {
    Report,
    /// It may hold reports.
    Log,
    Nothing,
}

fn promise(path: &Path) -> Promise {
    match path.extension().map(|extension| extension.to_ascii_lowercase()).as_deref().and_then(|it| it.to_str()) {
        _ if path.file_name().is_some_and(|name| name == "compile_commands.json") => Promise::Nothing,
        Some("json" | "stats") => Promise::Report,
        Some("txt" | "log" | "stderr") => Promise::Log,
        _ => Promise::Nothing,
    }
}

/// If several files are refused, the error is for the first by name.
pub fn read(paths: &[PathBuf]) -> Result<Batch> {
    let is_wanted = |path: &Path| promise(path) != Promise::Nothing;
    let queue = Mutex::new(files::walk(paths, &is_wanted));
    let failure = Mutex::new(None::<(PathBuf, anyhow::Error)>);
    let progress = console::progress("Reading files");

    let work = || {
        let (mut batch, mut buffer) = (Batch::default(), vec![0; BUFFER_BYTES]);
        let next = || queue.lock().expect("no reader panics").next();
        let is_first = |failure: &Option<(PathBuf, _)>, path: &Path| failure.as_ref().is_none_or(|(at, _)| path < at);
        while let Some(found) = next() {
            let (path, result) = match found {
                Ok(found) if !is_first(&failure.lock().expect("no reader panics"), &found.path) => continue,
                Ok(found) => {
                    let result = batch.add_file(&found, &mut buffer);
                    (found.path, result)
                }
                Err(error) => (PathBuf::new(), Err(error)),
            };
            if let Err(error) = result {
                let mut failure = failure.lock().expect("no reader panics");
                if is_first(&failure, &path) {
                    *failure = Some((path, error));
                }
            }
            progress.inc(1);
        }
        batch
    };
    let batch = thread::scope(|scope| {
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
        // If a thread cannot start, the others do its share.
        let others: Vec<_> =
            (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        others.into_iter().fold(work(), |batch, other| batch.merge(other.join().expect("no reader panics")))
    });
    failure.into_inner().expect("no reader panics").map_or(Ok(batch), |(_, error)| Err(error))
}

impl Batch {
    fn add_file(&mut self, found: &Found, buffer: &mut [u8]) -> Result<()> {
        let name = || files::name(&found.path);
        let refuse = |fault| anyhow!("{}{fault}", name());
        let contents = scan::file(text::open_bytes(&found.path)?, buffer, &mut self.total).map_err(refuse)?;
        match contents.foreign {
            None => self.files += 1,
            Some(fault) if found.is_named => return Err(refuse(fault)),
            Some(_) if promise(&found.path) == Promise::Log => {}
            Some(fault) => {
                return Err(refuse(fault.advise("move it, or name the files to read instead of the folder")));
            }
        }
        if contents.says_disabled {
            self.disabled.add(1, Some(name()));
        }
        if let Some(line) = contents.unclosed {
            self.unclosed.add(1, Some(format!("{}:{line}", name())));
        }
        Ok(())
    }

    fn merge(mut self, other: Self) -> Self {
        self.total.merge(other.total);
        self.files += other.files;
        self.disabled.add(other.disabled.count, other.disabled.first);
        self.unclosed.add(other.unclosed.count, other.unclosed.first);
        self
    }
}
