//! Reads many files on every core, holding only the totals.

use std::collections::BTreeMap;
use std::fs;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Result, anyhow, bail};
use rayon::prelude::*;

use super::fault::ReadError;
use super::files::{self, FoundFile};
use super::json::Setting;
use super::options::{Dialect, ReadOptions};
use super::place::ReportLocation;
use super::plain::csv;
use super::scan::FileContents;
use super::total::Total;
use super::window::{LineBuffer, line_breaks};
use super::{baseline, committed, foreign, passed_over, scan, text};
use crate::console;
use crate::dataset::{Notes, Unread, composed};

const WINDOW_BYTES: usize = 256 << 10;
pub const DISABLED: &str = "statistics were disabled in the build that wrote this, so its counts are missing";
const OPEN_END: &str = "the table has no final newline, so its last number may be cut short; if it is whole, add one";
const OTHER_JSON: &str = "passed over, as it is JSON that holds no statistics";

#[derive(Default)]
pub struct Batch {
    pub total: Total,
    /// How many files held a report.
    pub files: u64,
    /// How many processes began and left no record.
    pub lost: u64,
    /// For each warning, how many places it applies to, and the first of them by name.
    pub warnings: BTreeMap<&'static str, (u64, String)>,
    pub unread: Option<Unread>,
    /// The file and line of a report that repeats an earlier one of its process.
    pub repeat: Option<String>,
    /// By key, a file that was passed over although it seems to have a number for it.
    pub passed_over: BTreeMap<String, String>,
}

/// What a file's extension says that it holds.
#[derive(PartialEq)]
enum Promise {
    Report,
    /// It may hold reports.
    Log,
    /// It may be a baseline.
    Toml,
    Csv,
    Nothing,
}

fn promise(path: &Path) -> Promise {
    match path.extension().map(|extension| extension.to_ascii_lowercase()).as_deref().and_then(|it| it.to_str()) {
        _ if path.file_name().is_some_and(|name| name == "compile_commands.json") => Promise::Nothing,
        Some("json" | "jsonl" | "ndjson" | "stats") => Promise::Report,
        Some("txt" | "log" | "stderr") => Promise::Log,
        Some("toml") => Promise::Toml,
        Some("csv" | "tsv") => Promise::Csv,
        _ => Promise::Nothing,
    }
}

/// If several files are refused, the error is for the first by name.
pub fn read(paths: &[PathBuf], options: &ReadOptions) -> Result<Batch> {
    // If two sources hold one input, only the first counts. The files are then read again in order. Standard input
    // cannot be read twice, so with it they are read in order from the start.
    if !paths.iter().any(|path| files::is_standard_input(path)) {
        let batch = read_in_parallel(paths, options)?;
        if !batch.total.claims.has_repeated_input() {
            return Ok(batch);
        }
    }
    let mut found = reports_in(paths).collect::<Result<Vec<_>>>()?;
    found.sort_by(|a, b| a.path.cmp(&b.path));
    let mut batch = Batch::default();
    for found in &found {
        batch.add_file(found, options, paths.len() == 1 && found.depth == 0)?;
    }
    Ok(batch)
}

fn read_in_parallel(paths: &[PathBuf], options: &ReadOptions) -> Result<Batch> {
    let failure = Mutex::new(None::<(PathBuf, anyhow::Error)>);
    let failure_so_far = || failure.lock().expect("no reader panics");
    let progress = console::progress("Reading files");
    let add = |mut batch: Batch, found: Result<FoundFile>| {
        let path = found.as_ref().map(|found| found.path.clone()).unwrap_or_default();
        if failure_so_far().as_ref().is_none_or(|(first, _)| path < *first)
            && let Err(error) =
                found.and_then(|found| batch.add_file(&found, options, paths.len() == 1 && found.depth == 0))
        {
            let mut failure = failure_so_far();
            *failure = failure.take().into_iter().chain([(path, error)]).min_by(|a, b| a.0.cmp(&b.0));
        }
        progress.inc(1);
        batch
    };
    let batch = reports_in(paths).par_bridge().fold(Batch::default, add).reduce_with(Batch::merge);
    failure_so_far().take().map_or(Ok(batch.unwrap_or_default()), |(_, error)| Err(error))
}

fn reports_in(paths: &[PathBuf]) -> impl Iterator<Item = Result<FoundFile>> + Send {
    files::walk_once(paths, &|path| {
        promise(path) != Promise::Nothing || files::promised_record(path).is_some() || is_unsaved_run(path)
    })
}

const RUN_AGAIN: &str = "Repeat that run, or remove the .new file if the run does not matter";

/// The `FILE.new` beside a file, or beside the file that a link leads to.
fn later_run(found: &FoundFile) -> Option<PathBuf> {
    let target = (found.is_link || found.depth == 0).then(|| found.path.canonicalize().ok()).flatten();
    [&found.path].into_iter().chain(&target).map(|path| files::beside(path)).find(|later| later.is_file())
}

/// Whether it is the `FILE.new` of a record or a baseline.
fn is_unsaved_run(path: &Path) -> bool {
    [&b".json.new"[..], b".toml.new"].iter().any(|end| path.as_os_str().as_encoded_bytes().ends_with(end))
}

impl Batch {
    /// `is_alone` says that no other file is read.
    fn add_file(&mut self, found: &FoundFile, options: &ReadOptions, is_alone: bool) -> Result<()> {
        if let Some(record) = files::promised_record(&found.path) {
            if !record.exists() {
                self.lost += 1;
                let input =
                    fs::read_to_string(&found.path).ok().filter(|name| !name.is_empty() && options.by_file.is_none());
                if let Some(name) = input {
                    self.total.add_unrecorded(name, 1);
                }
            }
            return Ok(());
        }
        let name = || files::name(&found.path);
        if found.depth > 0 && is_unsaved_run(&found.path) {
            let why = format!("{}: a run could not be saved under its own name. {RUN_AGAIN}", name());
            self.total.add_notes(Notes { unsaved_shard: Some(why), ..Notes::default() });
            return Ok(());
        }
        let refuse = |fault| anyhow!("{}{fault}", name());
        let place = ReportLocation { file: &name(), line: 1, folder: &folder_of_run(found, options) };
        let window = LineBuffer::new(text::open(&found.path)?, WINDOW_BYTES);
        let (test, found_by_test) = options.is_workloads.then(|| found.in_test()).flatten().unzip();
        let mut apart = (options.by_file.is_some() || test.is_some()).then(Total::default);
        let total = apart.as_mut().unwrap_or(&mut self.total);
        let Some(contents) = read_file(found, place, window, options, total).map_err(refuse)? else { return Ok(()) };
        if let Some(apart) = apart.filter(|_| contents.foreign.is_none() && !contents.says_disabled) {
            match test.filter(|_| options.by_file.is_none()) {
                Some(test) => self.total.add_to_test(apart, &test, options),
                None => {
                    let input = input_of(found_by_test.as_ref().unwrap_or(found), options, is_alone)?;
                    self.total.add_as_case(place, apart, &input, is_alone, options);
                }
            }
        }
        if !options.is_workloads
            && let Some(later) = later_run(found)
        {
            let why =
                format!("{}: a later run could not replace it, and is in {}. {RUN_AGAIN}", name(), later.display());
            self.total.add_notes(Notes { superseded: Some(why), ..Notes::default() });
        }
        // A log with no report may have lost it. As an input, it cannot be taken for one that is new or was never there.
        let is_silent_log =
            contents.foreign.is_some() && promise(&found.path) == Promise::Log || contents.says_disabled;
        if is_silent_log
            && options.by_file.is_some()
            && let Ok(input) = input_of(found, options, is_alone)
        {
            self.total.add_unrecorded(composed(&input), 0);
        }
        if contents.foreign.is_some() && found.depth > 0 {
            self.passed_over.extend(passed_over::keys(&found.path).into_iter().map(|key| (key, name())));
        }
        match contents.foreign {
            None => self.files += 1,
            Some(fault) if found.depth == 0 => return Err(refuse(fault)),
            Some(_) if promise(&found.path) == Promise::Log || contents.skipped.is_some() => {}
            Some(_) if contents.is_unrelated_json && !options.is_workloads => self.warn(OTHER_JSON, 1, name()),
            Some(fault) => {
                return Err(refuse(fault.advise("move it, or name the files to read instead of the folder")));
            }
        }
        if contents.says_disabled {
            self.warn(DISABLED, 1, name());
        }
        if let Some((line, warning)) = contents.skipped {
            self.warn(warning, 1, format!("{}:{line}", name()));
        }
        let unread = contents.unread.map(|unread| Unread { why: format!("{}:{}", name(), unread.why), ..unread });
        self.unread = Unread::either(self.unread.take(), unread);
        self.repeat = self.repeat.take().max(contents.repeat.map(|line| format!("{}:{line}", name())));
        Ok(())
    }

    fn warn(&mut self, warning: &'static str, more: u64, place: String) {
        let (count, first) = self.warnings.entry(warning).or_insert_with(|| (0, place.clone()));
        *count += more;
        *first = place.min(first.clone());
    }

    fn merge(mut self, other: Self) -> Self {
        self.total.merge(other.total);
        self.files += other.files;
        self.lost += other.lost;
        self.unread = Unread::either(self.unread, other.unread);
        self.repeat = self.repeat.max(other.repeat);
        self.passed_over.extend(other.passed_over);
        for (warning, (count, first)) in other.warnings {
            self.warn(warning, count, first);
        }
        self
    }
}

/// The name that `--by-file` gives a file.
fn input_of(found: &FoundFile, options: &ReadOptions, is_alone: bool) -> Result<String> {
    let case = found.case_name();
    let Some(Some(pattern)) = &options.by_file else { return Ok(case) };
    match pattern.captures(&case).and_then(|groups| groups.get(1)) {
        Some(group) if !group.is_empty() => Ok(group.as_str().into()),
        _ if is_alone => Ok(case),
        _ => bail!(
            "{}: --by-file='{pattern}' finds no name in `{case}`; it must match every file",
            files::name(&found.path)
        ),
    }
}

/// The folder whose processes add up. Under `--by-file`, a pattern may gather an input's files from any depth.
fn folder_of_run(found: &FoundFile, options: &ReadOptions) -> String {
    let levels = if options.is_workloads || options.by_file.is_some() { found.depth.max(1) } else { 1 };
    let folder = found.path.ancestors().nth(levels).filter(|folder| !folder.as_os_str().is_empty());
    format!("the folder {}", folder.unwrap_or(Path::new(".")).display())
}

/// Adds what a file holds, in whichever format. `None` if it is passed over in silence.
fn read_file(
    found: &FoundFile,
    place: ReportLocation<'_>,
    mut window: LineBuffer<impl BufRead>,
    options: &ReadOptions,
    total: &mut Total,
) -> Result<Option<FileContents>, ReadError> {
    window.extend()?;
    let promise = promise(&found.path);
    let is_named = found.depth == 0;
    if baseline::is_start_of_one(window.rest()) {
        let mut saved = baseline::read(window.whole()?)?;
        baseline::find_roots(&mut saved, &committed::in_working_tree(&found.path));
        total.add_finished(place, saved);
    } else if promise == Promise::Toml && !is_named {
        return Ok(None);
    } else if let Some(why) = foreign::why(&found.path, window.rest()) {
        return Ok(Some(FileContents {
            foreign: Some(ReadError::at(1, why)),
            skipped: Some((1, why)),
            ..FileContents::default()
        }));
    } else if promise == Promise::Csv || is_named && csv::is_start_of_one(window.rest()) {
        let text = window.whole()?;
        // A workload that has ended well has written all that it meant to.
        if !options.is_workloads && !text.ends_with('\n') {
            let why = format!("{}:{}: {OPEN_END}", place.file, line_breaks(text) + 1);
            total.add_notes(Notes { open_end: Some(why), ..Notes::default() });
        }
        match csv::read(text, &options.merges)? {
            csv::CsvContents::Inputs(table) => total.add_finished(place, *table),
            csv::CsvContents::Numbers(numbers) => total.add_numbers(place, numbers),
        }
    } else {
        let is_llvms = found.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("stats"));
        let dialect = if is_llvms { Some(Dialect::Llvm) } else { options.read_as };
        let plain = (is_named || promise == Promise::Report).then_some(&options.merges);
        return scan::file(window, Setting { place, dialect, plain }, total).map(Some);
    }
    Ok(Some(FileContents::default()))
}
