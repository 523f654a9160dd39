//! Where reports go, and what to do when they cannot.

use alloc::string::{String, ToString};
use core::fmt;
use core::sync::atomic::{AtomicU32, Ordering};
use core::time::Duration;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::background::Background;
use super::folder::Folder;
use crate::backend::live::counting::cases::{self, MAX_CASES};
use crate::backend::live::files::{self, Destination};
use crate::backend::live::sys::{self, Stream, warn};
use crate::data::snapshot::Snapshot;
use crate::format::{Format, Rendering, record};

/// It changes with each case that is written. Only cases can make a report take long.
pub static PROGRESS: AtomicU32 = AtomicU32::new(0);

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Flush,
    Exit,
    Interval,
    #[cfg_attr(not(unix), allow(dead_code))]
    Signal,
}

pub struct Reporter {
    pub background: Background,
    /// That of the report which was to be the last.
    ending: Option<Occasion>,
    has_failed_at_interval: bool,
    pub format: Option<Format>,
    file: Option<Destination>,
    pub folder: Option<Folder>,
    filter: Option<Regex>,
    /// What each destination was last given, so that exit does not repeat a flush.
    printed: Option<Written<Printing>>,
    recorded: Option<Written<PathBuf>>,
}

/// The format, the file and the filter.
type Printing = (Format, Option<Destination>, Option<String>);

#[derive(PartialEq)]
struct Written<To> {
    to: To,
    /// The child of a fork owes a report of its own.
    process: u32,
    snapshot: Snapshot,
}

impl<To: PartialEq> Written<To> {
    /// Notes a write, and says whether it differs from the last.
    fn is_news(last: &mut Option<Self>, to: To, snapshot: &Snapshot) -> bool {
        let next = Some(Self { to, process: files::process_id(), snapshot: snapshot.clone() });
        core::mem::replace(last, next) != *last
    }
}

impl Reporter {
    pub const fn new() -> Self {
        Self {
            background: Background::new(),
            ending: None,
            has_failed_at_interval: false,
            format: None,
            file: None,
            folder: None,
            filter: None,
            printed: None,
            recorded: None,
        }
    }

    pub fn set_file(&mut self, path: &Path) {
        self.file = Some(Destination::new(path));
    }

    pub fn set_dir(&mut self, path: &Path) {
        let path = files::absolute(path);
        if self.folder.as_ref().is_none_or(|folder| folder.path() != path) {
            self.folder.iter_mut().for_each(Folder::unmark);
            self.folder.insert(Folder::new(path)).mark();
        }
    }

    /// `source` names where the pattern came from.
    pub fn set_filter(&mut self, source: &str, pattern: &str) {
        let complain = |error: &_| {
            warn(format_args!("{source} is `{pattern}`, which is not a valid regex ({error}); reporting every key"));
        };
        self.filter = Regex::new(pattern).inspect_err(complain).ok();
    }

    pub fn set_interval(&mut self, source: &str, interval: Duration) {
        if self.folder.is_none() {
            warn(format_args!(
                "{source} needs a folder to write in; set RUST_STATS_DIR, or call `report::to_dir` first"
            ));
        } else if interval.is_zero() {
            warn(format_args!("{source} should be above zero; ignoring it"));
        } else {
            self.background.set_interval(interval);
        }
    }

    pub fn is_requested(&self) -> bool {
        self.prints() || self.folder.is_some()
    }

    fn prints(&self) -> bool {
        self.format.is_some() || self.file.is_some()
    }

    /// `snapshot` has no cases. They are read as they are written.
    pub fn write(&mut self, mut snapshot: Snapshot, occasion: Occasion) {
        let is_early = matches!(occasion, Occasion::Interval | Occasion::Signal);
        if self.ending.is_some_and(|ending| is_early || ending == Occasion::Signal) {
            return;
        }
        self.ending = matches!(occasion, Occasion::Exit | Occasion::Signal).then_some(occasion).or(self.ending);
        snapshot.coverage.unfinished = is_early.into();
        if occasion == Occasion::Interval {
            // Its date shows that the process is alive, so it is written even if nothing has changed.
            self.recorded = None;
            self.has_failed_at_interval = self.has_failed_at_interval || !self.record(&snapshot);
            return;
        }
        if snapshot.coverage.has_dropped {
            warn(format_args!("some counts are missing, as there was no memory to keep them"));
        }
        if snapshot.coverage.has_dropped_cases {
            warn(format_args!("only the first {MAX_CASES} cases were kept, or as many as fit; the totals are exact"));
        }
        let format = self.format.unwrap_or_default();
        let to = (format, self.file.clone(), self.filter.as_ref().map(Regex::to_string));
        let recorded = self.record(&snapshot);
        if self.prints() && Written::is_news(&mut self.printed, to, &snapshot) {
            self.print(&snapshot, format, self.file.as_ref());
        } else if !recorded && !self.prints() {
            self.print(&snapshot, Format::Record, None);
        }
    }

    /// False if a record was wanted and could not be saved.
    fn record(&mut self, snapshot: &Snapshot) -> bool {
        let Some(folder) = &mut self.folder else { return true };
        if !Written::is_news(&mut self.recorded, folder.path().into(), snapshot) {
            return true;
        }
        let saved = folder.write(|out| write_record(snapshot, out));
        let complain =
            |error: &_| warn(format_args!("cannot write a record in `{}`: {error}", folder.path().display()));
        saved.inspect_err(complain).is_ok()
    }

    fn print(&self, snapshot: &Snapshot, format: Format, file: Option<&Destination>) {
        let keep = |key: &str| self.filter.as_ref().is_none_or(|filter| filter.is_match(key));
        let report = match Rendering::new(snapshot, format, &keep) {
            Rendering::Text(rows) if rows.0.is_empty() => return,
            Rendering::Record(_) => {
                let mut text = String::new();
                let _ = write_record(snapshot, &mut text);
                text
            }
            rendering => rendering.to_string(),
        };
        if let Some(file) = file {
            match file.append(report.as_bytes()) {
                Ok(()) => return,
                Err(error) => warn(format_args!("cannot write the report to {file}: {error}; printing it instead")),
            }
        }
        let _ = sys::write_stream(Stream::Error, report.as_bytes());
    }
}

fn write_record(snapshot: &Snapshot, out: &mut dyn fmt::Write) -> fmt::Result {
    record::write(snapshot, &mut cases::all(snapshot).inspect(|_| _ = PROGRESS.fetch_add(1, Ordering::Relaxed)), out)
}
