//! Runs a workload once, or once for each input, and loads the records that it leaves.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::{fmt, thread};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;

use super::each::{self, Inputs};
use super::process::Supervisor;
use super::replay::StdinReplay;
use super::scratch::Scratch;
use super::time_is_up::TimeIsUp;
use super::workload::Workload;
use super::{build, locations, process, retries};
use crate::dataset::{Coverage, Dataset, Notes, ReportCounts, exchange, printable, running};
use crate::{console, input};

/// How much is shown of the output of an input that fails.
const LAST_BYTES: u64 = 4000;

#[derive(Clone)]
pub struct Collector<'a> {
    /// Where the folders of records are made.
    pub scratch: &'a Path,
    pub options: &'a input::ReadOptions,
    pub each: &'a each::EachOptions,
    /// If there are no inputs, the workload runs once.
    pub inputs: &'a Inputs,
    pub stdin: Option<StdinReplay>,
    /// Where remarks go, if they are wanted.
    pub remarks: Option<&'a Path>,
}

/// The error when a workload that has no inputs fails.
#[derive(Debug)]
pub struct WorkloadFailed {
    name: String,
    why: String,
}

impl fmt::Display for WorkloadFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` failed ({}), so nothing was saved or judged", self.name, self.why)
    }
}

impl std::error::Error for WorkloadFailed {}

struct Failure {
    why: String,
    /// What it had counted, if a time limit or a signal ended it.
    so_far: Dataset,
}

/// The folder for the remarks of one input, or with no name, of the one run.
pub fn remarks_of(remarks: &Path, input: &str) -> PathBuf {
    remarks.join(format!("{:016x}", build::hash(input)))
}

impl<'a> Collector<'a> {
    pub fn new(
        scratch: &'a Path,
        options: &'a input::ReadOptions,
        each: &'a each::EachOptions,
        inputs: &'a Inputs,
    ) -> Self {
        let trace = std::env::var(exchange::TRACE).unwrap_or_default();
        if !each.each.is_empty() && !trace.is_empty() && !trace.contains("%p") {
            console::warn(
                "each input would overwrite the previous input's trace; put %p, the process id, in RUST_STATS_TRACE",
            );
        }
        if std::env::var_os(exchange::ALLOW).is_some_and(|setting| !setting.is_empty()) {
            console::warn("RUST_STATS_ALLOW is set, so some transformations may be neither made nor counted");
        }
        Self { scratch, options, each, inputs, stdin: None, remarks: None }
    }

    /// `None` if the workload succeeded and recorded nothing.
    pub fn collect(&self, workload: &Workload) -> Result<Option<Dataset>> {
        if !self.inputs.is_empty() {
            return self.in_turns([(workload, self.remarks)]).map(|[dataset]| dataset);
        }
        let dataset = self.once(workload);
        process::check_interrupt(&workload.name)?;
        Ok(dataset?.and_then(finished))
    }

    fn once(&self, workload: &Workload) -> Result<Option<Dataset>> {
        let mut command = workload.command();
        // Standard output is for the result alone.
        command.stdout(io::stderr());
        let here = workload.folder.clone().unwrap_or_default();
        let named = workload.arguments.iter().map(|word| here.join(word));
        let files: Vec<_> = named.filter(|file| self.inputs.are_run_again && file.is_file()).collect();
        let outcome = self.run(command, workload, "")?;
        if let Some(file) = files.iter().find(|file| !file.exists()) {
            bail!("{}: the program has removed this input, so its next run would do other work", file.display());
        }
        outcome.map_err(|Failure { why, .. }| WorkloadFailed { name: workload.name.clone(), why }.into())
    }

    /// Starts the jobs in order, as many at once as `--parallel` says, under a progress bar.
    pub fn in_parallel<T>(
        &self,
        title: &'static str,
        jobs: impl ExactSizeIterator<Item = T> + Send,
        run: impl Fn(T, &ProgressBar) -> Result<()> + Sync,
    ) -> Result<()> {
        let threads = self.each.parallel.or(thread::available_parallelism().ok()).map_or(1, Into::into).min(jobs.len());
        let progress = console::bar(title, jobs.len());
        let queue = Mutex::new(jobs);
        let work = || {
            let mut jobs = std::iter::from_fn(|| queue.lock().ok()?.next());
            let outcome = jobs.try_for_each(|job| run(job, &progress).map(|()| progress.inc(1)));
            // After an error, no other worker starts a job either.
            jobs.for_each(drop);
            outcome
        };
        // These are plain threads. A rayon worker that waits inside `input::load` would steal another job meanwhile.
        thread::scope(|scope| {
            let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
            workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
        })
    }

    /// One run on one input, as a case. If it fails, also returns a message with the end of its output.
    pub fn run_on(&self, workload: &Workload, name: &str, path: &Path) -> Result<(Dataset, Option<String>)> {
        let mut workload = workload.clone();
        each::substitute(&mut workload.arguments, path);
        let mut command = workload.command();
        let mut output = tempfile::tempfile_in(self.scratch)?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
        let contents = || (self.inputs.are_run_again && path.is_file()).then(|| fs::read(path).ok().map(build::hash));
        let before = contents();
        let outcome = self.run(command, &workload, name);
        ensure!(
            contents() == before,
            "{}: the program has changed this input, so its next run would do other work. Restore the file, or delete it if it \
             is an old output, and let the program write elsewhere",
            path.display()
        );
        Ok(match outcome.with_context(|| path.display().to_string())? {
            Ok(dataset) => (dataset.unwrap_or_default().into_corpus_case(name), None),
            Err(Failure { why, so_far }) => {
                let place =
                    running(&so_far.cases, 0).map(|cases| format!(" in {}", printable(&cases))).unwrap_or_default();
                let side = workload.revision.map(|revision| format!(" at {revision}")).unwrap_or_default();
                let complaint =
                    format!("{}: failed{side} ({why}){place}{}", path.display(), end_of_output(&mut output)?);
                (so_far.into_failed_case(name, why), Some(complaint))
            }
        })
    }

    fn run(&self, mut command: Command, workload: &Workload, input: &str) -> Result<Result<Option<Dataset>, Failure>> {
        let records = Scratch::new(self.scratch, "records-")?;
        command.env(exchange::DIR, records.path()).env(exchange::UNDER_COMMAND, "1");
        if let Some(folder) = self.remarks.map(|remarks| remarks_of(remarks, input)) {
            fs::create_dir_all(&folder)?;
            command.env(exchange::REMARKS_FILE, folder.join("%p.opt.yaml"));
        }
        let limit = self.each.ending.timeout;
        // Without `--each`, a run that fails leaves nothing to keep its counts in.
        let time_is_up =
            (limit.is_some() && !self.inputs.is_empty()).then(|| TimeIsUp::new(records.path(), &mut command));
        let load = || {
            retries::keep_last_tries(records.path())?;
            input::load(
                &[records.path().to_owned()],
                &input::ReadOptions { is_workloads: true, ..self.options.clone() },
            )
        };
        let is_unattended = !self.inputs.is_empty();
        let status = Supervisor { name: &workload.name, stdin: self.stdin.as_ref(), limit, time_is_up, is_unattended }
            .status_of_workload(command)?;
        let code = status.and_then(|status| status.code());
        workload.exit_codes.note(input, code);
        if let Some(why) = self.each.ending.failure(status) {
            let was_stopped = code.is_none();
            return Ok(Err(Failure { why, so_far: was_stopped.then(load).and_then(Result::ok).unwrap_or_default() }));
        }
        match load() {
            Err(error) if error.is::<input::NoData>() => {
                let processes = error.downcast::<input::NoData>()?.reports;
                let coverage = Coverage { processes, is_complete: false, ..Coverage::default() };
                let notes = Notes { reports: ReportCounts { llvm: processes, library: 0 }, ..Notes::default() };
                Ok(Ok((processes > 0).then(|| Dataset { coverage, notes, ..Dataset::default() })))
            }
            // The loss is charged to this input, and the others go on.
            Err(error) if is_unattended => {
                let coverage = Coverage { lost: Some(error.downcast::<input::AllLost>()?.0), ..Coverage::default() };
                Ok(Ok(Some(Dataset { coverage, ..Dataset::default() })))
            }
            loaded => {
                let mut dataset = loaded?;
                dataset.add_silent_tests(input::files::tests_in(records.path()));
                Ok(Ok(Some(dataset)))
            }
        }
    }

    /// Turns a run that recorded nothing into an error. `advice` may know the cause.
    pub fn require(
        dataset: Option<Dataset>,
        workload: &Workload,
        advice: impl FnOnce() -> Option<String>,
    ) -> Result<Dataset> {
        // Tests are inputs even if they have no statistics.
        let is_empty = |it: &Dataset| it.totals.is_empty() && it.cases.iter().all(|case| case.failure.is_none());
        if let Some(advice) = dataset.as_ref().is_none_or(is_empty).then(advice).flatten() {
            bail!("`{}` recorded no statistics; {advice}", workload.name);
        }
        dataset.with_context(|| {
            format!(
                "`{}` recorded no statistics: a program must declare one with stats-runtime, be built with \
                 statistics on, inherit RUST_STATS_DIR and exit normally; if stats-runtime comes only through \
                 no_std crates, turn on its `std` feature, which writes the record",
                workload.name
            )
        })
    }
}

/// `None` if no program with statistics ran.
pub fn finished(dataset: Dataset) -> Option<Dataset> {
    (dataset.has_data() || dataset.coverage.lost > Some(0)).then(|| locations::make_portable(dataset))
}

/// Indented lines, each after a line break.
pub fn end_of_output(output: &mut File) -> io::Result<String> {
    let start = output.metadata()?.len().saturating_sub(LAST_BYTES);
    output.seek(io::SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    output.take(LAST_BYTES).read_to_end(&mut bytes)?;
    let lines: String = String::from_utf8_lossy(&bytes)
        .lines()
        .map(|line| format!("\n  | {}", printable(&input::text::clean(line))))
        .collect();
    Ok(if start > 0 { format!("\n  | …{lines}") } else { lines })
}
