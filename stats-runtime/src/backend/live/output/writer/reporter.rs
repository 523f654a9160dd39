//! Prints the report and saves the record. If a file cannot be written, its contents go to standard error instead.

use alloc::string::{String, ToString};
use std::io;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use super::batches::Batches;
use super::files::{self, Destination, OwnName};
use super::folder::{Folder, PartialRecord};
use super::moment::Moment;
use crate::backend::live::cases::{self, MAX_CASES};
use crate::backend::live::sys::{self, Stream, warn};
use crate::format::{Format, Rendering};

/// Why the outputs are being written.
#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Flush,
    Exit,
    /// A signal or the command is about to end the process.
    Death,
}

pub struct Reporter {
    /// Why the final report was written, if it has been, and by which process.
    ending: Option<(Occasion, u32)>,
    has_failed_at_interval: bool,
    /// After a flush, each printed record carries `name`, so that a reader keeps only the last one from this process.
    has_flushed: bool,
    /// The process that has printed rows in one of LLVM's formats, and their round. Until a reset, its later reports
    /// repeat those rows.
    printed_rows: Option<(u32, u32)>,
    pub batches: Batches,
    name: OwnName,
    pub format: Option<Format>,
    file: Option<Destination>,
    pub folder: Option<Folder>,
    filter: Option<Regex>,
    /// What was last printed, and last recorded. Exit does not write again what a flush has written.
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
    moment: Moment,
}

impl<To: PartialEq> Written<To> {
    /// Remembers this write, and returns whether it differs from the previous one.
    fn is_news(last: &mut Option<Self>, to: To, moment: &Moment) -> bool {
        let next = Some(Self { to, process: sys::process_id(), moment: moment.clone() });
        core::mem::replace(last, next) != *last
    }
}

impl Reporter {
    pub const fn new() -> Self {
        Self {
            ending: None,
            has_failed_at_interval: false,
            has_flushed: false,
            printed_rows: None,
            batches: Batches::new(),
            name: OwnName::new(),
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
            if let Some(old) = &mut self.folder {
                old.unmark();
            }
            self.folder.insert(Folder::new(path)).mark();
        }
    }

    /// Creates this process's marker in the folder, unless the final record has been written.
    pub fn mark(&mut self) {
        if self.ending().is_none() {
            if let Some(folder) = &mut self.folder {
                folder.mark();
            }
        }
    }

    /// `source` names where the pattern came from, for a warning.
    pub fn set_filter(&mut self, source: &str, pattern: &str) {
        let complain = |error: &_| {
            warn(format_args!("{source} is `{pattern}`, which is not a valid regex ({error}); reporting every key"));
        };
        self.filter = Regex::new(pattern).inspect_err(complain).ok();
    }

    pub fn wants_cases(&self) -> bool {
        self.folder.is_some() || self.format == Some(Format::Record)
    }

    pub fn is_requested(&self) -> bool {
        self.prints() || self.folder.is_some()
    }

    fn prints(&self) -> bool {
        self.format.is_some() || self.file.is_some()
    }

    fn ending(&self) -> Option<Occasion> {
        self.ending.filter(|(_, process)| *process == sys::process_id()).map(|(occasion, _)| occasion)
    }

    /// Writes the report and the record. `None` if the counts cannot be read.
    pub fn write(&mut self, occasion: Occasion) -> Option<()> {
        // Nothing follows the report at a fatal signal. That report is also skipped if exit has already written one.
        if self.ending().is_some_and(|ending| ending == Occasion::Death || occasion == Occasion::Death) {
            return Some(());
        }
        let moment = Moment::now(&self.batches.correction(), occasion == Occasion::Flush)?;
        let mut moment = if occasion == Occasion::Death { moment.unfinished() } else { moment };
        if occasion == Occasion::Flush {
            self.batches.note_flush(core::mem::take(&mut moment.open_calls));
        } else {
            self.ending = Some((occasion, sys::process_id()));
        }
        if moment.totals.coverage.has_dropped {
            warn(format_args!(
                "some counts are missing, as there was no memory for them, or a signal handler counted while the library was busy"
            ));
        }
        if moment.totals.coverage.has_dropped_cases {
            warn(format_args!("only the first {MAX_CASES} cases were kept, or as many as fit; the totals are exact"));
        }
        let format = self.format.unwrap_or_default();
        let to = (format, self.file.clone(), self.filter.as_ref().map(Regex::to_string));
        // A flush saves its record as unfinished, and exit replaces it. If the process dies in between, the record
        // shows that.
        let to_record = if occasion == Occasion::Flush { moment.clone().unfinished() } else { moment.clone() };
        let recorded = self.record(&to_record, occasion);
        self.has_flushed |= occasion == Occasion::Flush;
        let writer = self.has_flushed.then(|| self.name.get().to_string());
        if self.prints() && Written::is_news(&mut self.printed, to, &moment) {
            self.print(&moment, writer.as_deref(), format);
        } else if !recorded && !self.prints() {
            self.print(&moment, writer.as_deref(), Format::Record);
        }
        // This comes last, since `cargo stats` kills a workload that is out of time as soon as its markers are gone.
        let has_final_record = occasion != Occasion::Flush && self.recorded.is_some();
        if let Some(folder) = self.folder.as_mut().filter(|_| has_final_record) {
            folder.unmark();
        }
        Some(())
    }

    /// False if a record was wanted and could not be saved.
    fn record(&mut self, moment: &Moment, occasion: Occasion) -> bool {
        let Some(folder) = &mut self.folder else { return true };
        if !Written::is_news(&mut self.recorded, folder.path().into(), moment) {
            return true;
        }
        // The process may be killed before a million cases are written, so the totals are saved first.
        if occasion == Occasion::Death && cases::are_many() {
            let draft = folder.draft();
            let _ = draft.write(&mut |out| moment.write_totals(out)).and_then(|()| folder.publish(draft));
        }
        let draft = folder.draft();
        let written = draft.write(&mut |out| moment.write_record(None, out));
        let is_saved = publish(folder, draft, written);
        if !is_saved {
            self.recorded = None;
        }
        is_saved
    }

    /// Starts an interim record. One is written even if nothing has changed, since its date shows that the process is
    /// alive.
    pub fn start_interim(&mut self) -> Option<PartialRecord> {
        if self.ending().is_some() || self.has_failed_at_interval {
            return None;
        }
        self.recorded = None;
        self.folder.as_mut().map(Folder::draft)
    }

    pub fn finish_interim(&mut self, draft: PartialRecord, written: io::Result<()>) {
        self.has_failed_at_interval = self.folder.as_mut().is_some_and(|folder| !publish(folder, draft, written));
    }

    fn print(&mut self, moment: &Moment, writer: Option<&str>, format: Format) {
        let keep = |key: &str| self.filter.as_ref().is_none_or(|filter| filter.is_match(key));
        let mut rendering = Rendering::new(&moment.totals, format, &keep);
        if let Rendering::Text(rows) | Rendering::Json(rows) = &mut rendering {
            let these = Some((sys::process_id(), moment.round));
            if self.printed_rows == these {
                rows.mark_as_repeat();
            } else if !rows.0.is_empty() {
                self.printed_rows = these;
            }
        }
        let report = match rendering {
            Rendering::Text(rows) if rows.0.is_empty() => return,
            Rendering::Record(_) => {
                let mut text = String::new();
                let _ = moment.write_record(writer, &mut text);
                text
            }
            rendering => rendering.to_string(),
        };
        if let Some(file) = &self.file {
            match file.append(report.as_bytes()) {
                Ok(()) => return,
                Err(error) => warn(format_args!("cannot write the report to {file}: {error}; printing it instead")),
            }
        }
        let _ = sys::write_stream(Stream::Error, report.as_bytes());
    }
}

pub fn write_interim(draft: &PartialRecord) -> io::Result<()> {
    let moment = Moment::now(&[], false).ok_or(io::ErrorKind::WouldBlock)?.unfinished();
    draft.write(&mut |out| moment.write_record(None, out))
}

/// Renames a record that has been written into place. Returns false, with a warning, if either step has failed.
fn publish(folder: &mut Folder, draft: PartialRecord, written: io::Result<()>) -> bool {
    let saved = written.and_then(|()| folder.publish(draft));
    if let Err(error) = &saved {
        warn(format_args!("cannot write a record in `{}`: {error}", folder.path().display()));
    }
    saved.is_ok()
}
