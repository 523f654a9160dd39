//! `cargo stats log`: runs the commits of a range, and shows where statistics moved, or finds the first that fails.

mod bisect;

use std::cell::RefCell;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use super::cases::Selection;
use super::choice::Choice;
use super::gate::accepted_in;
use super::{Exit, check};
use crate::collect::cargo::Cargo;
use crate::collect::{self, Collector, StdinReplay, each, instructions};
use crate::dataset::{Dataset, printable};
use crate::gate::pairing::Sides;
use crate::gate::{self, Assessment, Policy};
use crate::render::PageOrCsv;
use crate::revision::{Ledger, Revision};
use crate::search::history;
use crate::view::filter::NumberFilter;
use crate::view::history::History;
use crate::{console, input, render};

#[derive(clap::Args)]
#[command(override_usage = "cargo stats log RANGE [OPTIONS] [CARGO OPTIONS] [-- ARGUMENTS]")]
#[command(after_help = "Any other option goes to `cargo run`, and whatever follows `--` to the program.")]
pub struct Args {
    /// The commits, such as HEAD~10..HEAD; a single revision REV means REV..HEAD
    range: String,
    /// Use binary search, which needs few builds, to find the first commit that is worse than the start of the range
    #[arg(long)]
    bisect: bool,
    /// Read each commit's version of this baseline, and build nothing
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    _workload: Choice,
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: PageOrCsv,
    /// Show only the keys that match
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    each: each::EachOptions,
    #[command(flatten)]
    measuring: instructions::InstructionOptions,
    #[command(flatten)]
    input: input::ReadOptions,
    #[command(flatten)]
    pub(super) check: check::CheckOptions,
    #[arg(last = true, hide = true)]
    cargo: Vec<OsString>,
}

/// The index of a commit, and what it counted.
type CommitRun<'a> = (usize, &'a Dataset);

/// Where a commit's numbers come from.
enum HistorySource<'a> {
    Builds {
        cargo: &'a Cargo,
        collector: Collector<'a>,
        cachegrind: Option<Arc<instructions::Cachegrind>>,
    },
    /// A committed file, by its path from the top of the repository.
    File(&'a str),
}

struct Log<'a> {
    args: &'a Args,
    policy: Policy,
    source: HistorySource<'a>,
    commits: Vec<Revision>,
    /// The result of each commit that has been run, since a search may ask again. An error says why the commit is
    /// skipped.
    runs: RefCell<BTreeMap<usize, Result<Dataset, String>>>,
    /// What the last commit that can be run counted.
    end: Dataset,
    /// The index of that commit.
    end_index: usize,
}

pub fn run(args: &Args) -> Result<Exit> {
    if let Some(file) = &args.from {
        return read_history(args, file);
    }
    let cachegrind = args.measuring.cachegrind()?;
    let cargo = Cargo::new("run", &args.cargo)?;
    let commits = Revision::range(&args.range, cargo.package_folder()).with_context(|| args.range.clone())?;
    let inputs = args.each.inputs(&cargo.arguments.workload, None)?;
    let mut collector = Collector::new(&cargo.folder, &args.input, &args.each, &inputs);
    collector.stdin = StdinReplay::of_stdin().filter(|_| collector.inputs.is_empty());
    if args.each.repeat.is_some() {
        console::warn(
            "commits are timed one after another, so a busy machine can make one look slower; confirm with `run --against`",
        );
    }
    Log::run(args, HistorySource::Builds { cargo: &cargo, collector, cachegrind }, commits)
}

fn read_history(args: &Args, file: &Path) -> Result<Exit> {
    let would_run = !args.cargo.is_empty() || !args.each.each.is_empty() || args.measuring.instructions;
    ensure!(
        !would_run || args.check.workload.is_some(),
        "--from runs nothing, so leave out the flags that say what to run"
    );
    let mut commits = Revision::range(&args.range, Path::new(".")).with_context(|| args.range.clone())?;
    let path = commits[0].path_from_top(file)?;
    let first = Revision::first_with(&commits, &path)?.with_context(|| {
        format!("{}: no commit of {} has this file; commit it, or name another", file.display(), args.range)
    })?;
    if first > 0 {
        console::note(format_args!(
            "{} first appears in {}, so the history starts there",
            file.display(),
            commits[first].title()
        ));
    }
    Log::run(args, HistorySource::File(&path), commits.split_off(first))
}

impl<'a> Log<'a> {
    fn run(args: &'a Args, source: HistorySource<'a>, commits: Vec<Revision>) -> Result<Exit> {
        let policy = args.check.policy(&args.input)?;
        let mut log =
            Log { args, policy, source, commits, runs: RefCell::default(), end: Dataset::default(), end_index: 0 };
        (log.end_index, log.end) = log.find_end()?;
        if args.bisect { log.bisect() } else { log.history() }
    }

    /// The inner error is a reason to skip the commit.
    fn dataset_of(&self, commit: &Revision) -> Result<Result<Dataset>> {
        let (cargo, collector, cachegrind) = match &self.source {
            HistorySource::File(path) => {
                return Ok(input::load(&[format!("{}:{path}", commit.commit).into()], &self.args.input));
            }
            HistorySource::Builds { cargo, collector, cachegrind } => (cargo, collector, cachegrind),
        };
        let lacks_statistics = || {
            let why = cargo.advice_on_features().map(|advice| format!(", perhaps since {advice}"));
            format!("it has no statistics{}", why.unwrap_or_default())
        };
        let program = match commit.program(cargo, cachegrind.as_ref()).and_then(|it| it.with_context(lacks_statistics))
        {
            Ok(program) => program,
            Err(error) => return Ok(Err(error)),
        };
        let dataset = collector.collect_program(&program).and_then(|it| it.with_context(lacks_statistics));
        let shared = commit.check_measured_files(&program, collector.inputs, cargo).with_context(|| commit.title())?;
        if let Some(sentence) = shared {
            console::warn(format_args!("{}: {sentence}", commit.title()));
        }
        Ok(dataset)
    }

    /// What a commit counted. The inner error says why the commit is skipped, and has been shown as a warning.
    fn collect(&self, index: usize) -> Result<Result<Dataset, String>> {
        if let Entry::Vacant(entry) = self.runs.borrow_mut().entry(index) {
            entry.insert(match self.dataset_of(&self.commits[index])? {
                Ok(dataset) => Ok(dataset),
                Err(error) => Err(self.skip(index, &error)?),
            });
        }
        Ok(self.runs.borrow()[&index].clone().map(|dataset| history::with_directions_of(&self.end, dataset)))
    }

    fn find_end(&self) -> Result<(usize, Dataset)> {
        for index in (0..self.commits.len()).rev() {
            if let Ok(dataset) = self.collect(index)? {
                return Ok((index, dataset));
            }
        }
        bail!("no commit of {} could be built and run", self.args.range)
    }

    /// The `Stats-Accept` lines between two commits. A history of baselines has none, since a loss is accepted there by
    /// saving it.
    fn ledger(&self, base: usize, new: usize) -> Result<Ledger> {
        match self.source {
            HistorySource::Builds { .. } => self.commits[base].ledger_until(&self.commits[new]),
            HistorySource::File(_) => Ok(Ledger::default()),
        }
    }

    /// The policy, with the lines of the commits between `base` and `new`. History cannot be edited, so a malformed
    /// line is only a warning.
    fn policy(&self, base: usize, new: usize) -> Result<Policy> {
        let ledger = self.ledger(base, new)?;
        let lines = accepted_in(&ledger);
        let sound = lines.filter_map(|line| line.inspect_err(|error| console::warn(format_args!("{error:#}"))).ok());
        let accepted = sound.chain(self.policy.accepted.iter().cloned());
        Ok(Policy { is_for_history: true, ..self.policy.accepting(accepted) })
    }

    /// Judges copies, since each side is needed again.
    fn judge<T>(
        &self,
        policy: &Policy,
        base: &Dataset,
        new: &Dataset,
        read: impl FnOnce(&Assessment<'_>) -> Result<T>,
    ) -> Result<T> {
        let mut sides = Sides { base, new }.map(Dataset::clone);
        read(&gate::judge(policy, sides.as_mut(), self.args.selection.case.as_ref())?)
    }

    /// Says why a commit is passed over, unless the user has asked us to stop.
    fn skip(&self, index: usize, error: &anyhow::Error) -> Result<String> {
        let title = self.commits[index].title();
        ensure!(!collect::is_interrupted(), "interrupted at {title}");
        console::warn(format_args!("skipping {title}: {error:#}"));
        Ok(format!("{error:#}"))
    }

    fn history(&self) -> Result<Exit> {
        let idle_rules =
            self.judge(&self.policy, &self.end, &self.end, |assessment| Ok(assessment.idle_rules.clone()))?;
        for it in idle_rules.iter() {
            console::warn(printable(it));
        }
        let mut history =
            History::new(NumberFilter { pattern: self.args.filter.as_ref(), unhit: false }, self.args.from.is_some());
        let mut previous = None::<(usize, Dataset)>;
        let mut failed_at_start = None;
        let mut warned = BTreeSet::new();
        for (index, commit) in self.commits.iter().enumerate() {
            let mut add = |(before, base): CommitRun<'_>, dataset: &Dataset| {
                self.judge(&self.policy(before, index)?, base, dataset, |assessment| {
                    if let Some(why) = &assessment.missing_work {
                        bail!("{why}");
                    }
                    let fresh = assessment.warnings.iter().filter(|it| warned.insert((*it).clone()));
                    for it in fresh {
                        console::warn(printable(it));
                    }
                    // The inputs that failed at the start are left out throughout, since totals over different inputs
                    // cannot be compared.
                    let failed: &BTreeSet<String> = failed_at_start.get_or_insert_with(|| {
                        dataset.cases.iter().filter(|it| it.failure.is_some()).map(|it| it.name().into()).collect()
                    });
                    let mut shown = dataset.clone();
                    shown.split_off(|name| failed.contains(name));
                    self.args.selection.apply(&mut shown)?;
                    history.add(commit, &shown, assessment);
                    Ok(())
                })
            };
            match self.collect(index)? {
                Ok(dataset) => match add(previous.as_ref().map_or((index, &dataset), |(at, it)| (*at, it)), &dataset) {
                    Ok(()) => previous = Some((index, dataset)),
                    Err(error) => history.skip(commit, self.skip(index, &error)?),
                },
                Err(why) => history.skip(commit, why),
            }
            self.runs.borrow_mut().remove(&index);
        }
        ensure!(previous.is_some(), "no commit of {} could be judged", self.args.range);
        console::print(&match self.args.format.for_page() {
            Some(format) => render::page(&history.page(format == render::PageFormat::Html), format),
            None => render::csv(history.sheet())?,
        })?;
        Ok(Exit::Success)
    }
}
