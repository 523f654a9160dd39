//! `cargo stats log`: runs the commits of a range, and shows where statistics moved, or finds the first that fails.

use std::cell::RefCell;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use regex::Regex;

use super::cases::Selection;
use super::choice::Choice;
use super::gate::{Gate, accepted_in, exit};
use super::{Exit, check};
use crate::collect::cargo::Cargo;
use crate::collect::{self, Collector, StdinReplay, each, instructions};
use crate::dataset::{Dataset, printable};
use crate::gate::pairing::Sides;
use crate::gate::{self, Acceptance, Assessment, Policy};
use crate::render::PageOrCsv;
use crate::revision::{Ledger, Revision};
use crate::search::first::{FirstFailure, first_failing};
use crate::search::history;
use crate::search::symptoms::Symptoms;
use crate::view::filter::NumberFilter;
use crate::view::history::History;
use crate::view::spell::counted;
use crate::view::summary::Remedy;
use crate::{console, input, render};

#[derive(clap::Args)]
#[command(override_usage = "cargo stats log RANGE [OPTIONS] [CARGO OPTIONS] [-- ARGUMENTS]")]
#[command(after_help = "Any other option goes to `cargo run`, and whatever follows `--` to the program.")]
pub struct Args {
    /// The commits, such as HEAD~10..HEAD; one name alone is the start, up to HEAD
    range: String,
    /// Find the first commit that is worse than the range's start, in few builds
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
    /// By commit, since a search may ask again. The text is why it is passed over.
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
            "commits do not take turns, so a busy spell can look like a slower one; confirm with `run --against`",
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
            "{} is first in {}, so the history starts there",
            file.display(),
            commits[first].title()
        ));
    }
    Log::run(args, HistorySource::File(&path), commits.split_off(first))
}

impl<'a> Log<'a> {
    fn run(args: &'a Args, source: HistorySource<'a>, commits: Vec<Revision>) -> Result<Exit> {
        let policy = args.check.policy(&args.input)?;
        let (runs, end) = Default::default();
        let mut log = Log { args, policy, source, commits, runs, end, end_index: 0 };
        (log.end_index, log.end) = log.find_end()?;
        if args.bisect { log.bisect() } else { log.history() }
    }

    fn dataset_of(&self, commit: &Revision) -> Result<Dataset> {
        match &self.source {
            HistorySource::File(path) => input::load(&[format!("{}:{path}", commit.commit).into()], &self.args.input),
            HistorySource::Builds { cargo, collector, cachegrind } => {
                let why =
                    || cargo.advice_on_features().map(|advice| format!(", perhaps since {advice}")).unwrap_or_default();
                let program = commit.program(cargo, cachegrind.as_ref())?;
                let dataset = program.map(|program| collector.collect_program(&program)).transpose()?;
                dataset.flatten().with_context(|| format!("it has no statistics{}", why()))
            }
        }
    }

    /// The inner error is why the commit is passed over, of which it warns once.
    fn collect(&self, index: usize) -> Result<Result<Dataset, String>> {
        if let Entry::Vacant(entry) = self.runs.borrow_mut().entry(index) {
            entry.insert(match self.dataset_of(&self.commits[index]) {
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

    /// A baseline's losses are accepted by saving them, so lines say nothing about a file.
    fn ledger(&self, base: usize, new: usize) -> Result<Ledger> {
        match self.source {
            HistorySource::Builds { .. } => self.commits[base].ledger_until(&self.commits[new]),
            HistorySource::File(_) => Ok(Ledger::default()),
        }
    }

    /// With what the commits between two have accepted. History cannot be mended, so a malformed line only warns.
    fn policy(&self, base: usize, new: usize) -> Result<Policy> {
        let ledger = self.ledger(base, new)?;
        let lines = accepted_in(&ledger);
        let sound = lines.filter_map(|line| line.inspect_err(|error| console::warn(format_args!("{error:#}"))).ok());
        let accepted = sound.chain(self.policy.accepted.iter().cloned()).collect();
        Ok(Policy { accepted, is_for_history: true, ..self.policy.clone() })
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
                    // Totals over different inputs would make no trend.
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

    /// What to compare with, from each commit on: the start, and each later statistic as it first was.
    fn bases(&self, start: usize) -> Result<BTreeMap<usize, Dataset>> {
        let title = self.commits[start].title();
        let mut base = self.collect(start)?.map_err(|why| anyhow!("the range's start, {title}: {why}"))?;
        let watched: BTreeSet<_> = self.judge(&self.policy, &self.end, &self.end, |assessment| {
            if let Some(why) = assessment.idle_rules.first() {
                bail!("{why}");
            }
            Ok(assessment
                .judgements
                .iter()
                .filter(|it| it.is_watched)
                .map(|it| it.change.statistic.key.clone())
                .collect())
        })?;
        let mut bases = BTreeMap::from([(start, base.clone())]);
        loop {
            let missing = &history::missing_from(&base, &self.end) & &watched;
            let declares = |dataset: Dataset| dataset.totals.iter().any(|total| missing.contains(&total.key));
            let search =
                || first_failing(start..=self.commits.len() - 1, |index| Ok(self.collect(index)?.ok().map(declares)));
            let Some(FirstFailure::Among(found)) = (!missing.is_empty()).then(search).transpose()? else {
                return Ok(bases);
            };
            base = history::graft(base, self.collect(*found.end())?.map_err(anyhow::Error::msg)?, &missing);
            bases.insert(*found.end(), base.clone());
        }
    }

    /// Where the search starts anew: around each commit that accepts a loss of any size, or that would excuse the others.
    fn stops(&self) -> Result<BTreeSet<usize>> {
        let last = self.commits.len() - 1;
        let unbounded = |start: usize, end: usize| -> Result<BTreeSet<String>> {
            let ledger = self.ledger(start, end)?;
            Ok(accepted_in(&ledger).flatten().filter(is_unbounded).map(|line| line.to_string()).collect())
        };
        // A line that was later reverted excuses nothing.
        let lasting = unbounded(0, last)?;
        let mut stops = BTreeSet::from([last]);
        for index in (1..=last).filter(|_| !lasting.is_empty()) {
            if !unbounded(index - 1, index)?.is_disjoint(&lasting) {
                stops.extend([index - 1, index].into_iter().filter(|stop| *stop > 0));
            }
        }
        Ok(stops)
    }

    /// What fails at the end of the range against the first of `steps`. `None` if the end cannot be judged.
    fn sought(&self, steps: &RangeInclusive<usize>, bases: &BTreeMap<usize, Dataset>) -> Result<Option<Symptoms>> {
        let mut policy = self.policy(*steps.start(), self.end_index)?;
        // A line for a loss of any size does not excuse the steps before it.
        let until_stop = self.policy(*steps.start(), self.end_index.min(*steps.end()))?.accepted;
        policy.accepted.retain(|line| !is_unbounded(line));
        policy.accepted.extend(until_stop.into_iter().filter(is_unbounded));
        let sought = self.judge(&policy, base_of(bases, self.end_index), &self.end, |assessment| {
            exit(&assessment.verdict).map(|_| Symptoms::of(assessment, &policy))
        });
        Ok(sought.ok())
    }

    fn search(&self, steps: RangeInclusive<usize>, bases: &BTreeMap<usize, Dataset>) -> Result<FirstFailure> {
        let start = *steps.start();
        let sought = self.sought(&steps, bases)?;
        let fails = |index: usize, new: &Dataset, sought: Option<&Symptoms>| {
            let policy = self.policy(start, index)?;
            self.judge(&policy, base_of(bases, index), new, |assessment| {
                let is_too_early = bases.range(index + 1..).next().is_some() && assessment.has_nothing_to_judge();
                Ok(!is_too_early
                    && exit(&assessment.verdict)? == Exit::Failure
                    && sought.is_none_or(|sought| sought.are_among(&Symptoms::of(assessment, &policy))))
            })
        };
        let title = self.commits[start].title();
        ensure!(
            !fails(start, &bases[&start], None)?,
            "the range's start, {title}, already breaks a limit; start earlier"
        );
        first_failing(steps, |index| {
            let Ok(new) = self.collect(index)? else { return Ok(None) };
            fails(index, &new, sought.as_ref()).map(Some).or_else(|error| self.skip(index, &error).map(|_| None))
        })
    }

    fn bisect(&self) -> Result<Exit> {
        let format = self.args.format.for_page().context("--bisect prints a verdict, as a table, markdown or html")?;
        let mut stops = self.stops()?.into_iter();
        let last = self.commits.len() - 1;
        let mut start = 0;
        let (finding, bases) = loop {
            let bases = self.bases(start)?;
            let stop = stops.next().unwrap_or(last);
            start = match self.search(start..=stop, &bases)? {
                FirstFailure::Nothing if stop < last => stop,
                FirstFailure::Unknown(skipped) if stop < last => skipped.start() - 1,
                finding => break (finding, bases),
            };
        };
        let stretch = |range: &RangeInclusive<usize>| match &self.commits[range.clone()] {
            all @ [first, .., last] => {
                format!("the {} from {} to {}", counted(all.len(), "commit", "commits"), first.title(), last.title())
            }
            only => only[0].title(),
        };
        let (decisive, sides) = match finding {
            FirstFailure::Nothing => (last, format!("The last commit, {}, holds", self.commits[last].title())),
            FirstFailure::Among(found) if found.start() == found.end() => {
                (*found.end(), format!("The first commit that fails is {},", stretch(&found)))
            }
            FirstFailure::Among(found) => (
                *found.end(),
                format!(
                    "The first commit that fails is one of {}, of which only the last could be judged,",
                    stretch(&found)
                ),
            ),
            FirstFailure::Unknown(last) => bail!("{} could not be judged; all before that holds", stretch(&last)),
        };
        let later = if bases.len() > 1 { ", and each later statistic as it first was" } else { "" };
        let policy = self.policy(start, decisive)?;
        let gate = Gate {
            selection: self.args.selection.case.as_ref(),
            filter: self.args.filter.as_ref(),
            is_full: self.args.check.full,
            notes: vec![format!("{sides} against {}{later}.", self.commits[start].title())],
            ..Gate::new(&policy, &Remedy::None, format)
        };
        gate.run(Sides {
            base: base_of(&bases, decisive).clone(),
            new: self.collect(decisive)?.map_err(anyhow::Error::msg)?,
        })
    }
}

/// Whether a line accepts a loss of any size.
fn is_unbounded(line: &Acceptance) -> bool {
    line.key.is_some() && line.amount.is_none()
}

fn base_of(bases: &BTreeMap<usize, Dataset>, commit: usize) -> &Dataset {
    bases.range(..=commit).next_back().expect("no commit is before the start").1
}
