//! `cargo stats log`: runs the commits of a range, and shows where statistics moved, or finds the first that fails.

use std::collections::BTreeSet;
use std::ffi::OsString;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;

use super::cases::Selection;
use super::gate::{Gate, accepted_since, exit};
use super::{Exit, check};
use crate::collect::cargo::Cargo;
use crate::collect::{self, Collector, Replay, each};
use crate::dataset::{Dataset, printable};
use crate::gate::pairing::Sides;
use crate::gate::{self, Account, Policy};
use crate::render::PageOrCsv;
use crate::revision::Revision;
use crate::search::commits::{Finding, first_failing};
use crate::view::filter::Filter;
use crate::view::history::History;
use crate::view::spell::counted;
use crate::view::verdict::Remedy;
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
    /// How to print
    #[arg(long, value_enum, default_value_t)]
    format: PageOrCsv,
    /// Show only the keys that match
    #[arg(long, value_name = "REGEX")]
    filter: Option<Regex>,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    each: each::Options,
    #[command(flatten)]
    input: input::Options,
    #[command(flatten)]
    check: check::Options,
    #[arg(last = true, hide = true)]
    cargo: Vec<OsString>,
}

/// A commit, and what it counted.
type Run<'a> = (&'a Revision, &'a Dataset);

struct Log<'a> {
    args: &'a Args,
    policy: Policy,
    cargo: &'a Cargo,
    collector: Collector<'a>,
    commits: Vec<Revision>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (policy, cargo) = (args.check.policy()?, Cargo::new("run", &args.cargo)?);
    let commits = Revision::range(&args.range, cargo.package_folder()).with_context(|| args.range.clone())?;
    let inputs = args.each.inputs(&cargo.arguments.workload, None)?;
    let mut collector = Collector::new(&cargo.folder, &args.input, &args.each, &inputs);
    collector.stdin = Replay::of_stdin().filter(|_| collector.inputs.is_empty());
    let log = Log { args, policy, cargo: &cargo, collector, commits };
    if args.bisect { log.bisect() } else { log.history() }
}

impl Log<'_> {
    fn collect(&self, commit: &Revision) -> Result<Dataset> {
        let why =
            || self.cargo.advice_on_features().map(|advice| format!(", perhaps since {advice}")).unwrap_or_default();
        commit.collect(self.cargo, &self.collector)?.with_context(|| format!("it has no statistics{}", why()))
    }

    /// With what the commits between two have accepted. History cannot be mended, so a malformed line only warns.
    fn policy(&self, base: &Revision, new: &Revision) -> Result<Policy> {
        let lines = accepted_since(base, Some(new))?.into_iter();
        let sound = lines.filter_map(|line| line.inspect_err(|error| console::warn(format_args!("{error:#}"))).ok());
        Ok(Policy { accepted: sound.chain(self.policy.accepted.iter().cloned()).collect(), ..self.policy.clone() })
    }

    /// Judges copies, since each side is needed again.
    fn judge<T>(&self, base: Run<'_>, new: Run<'_>, read: impl FnOnce(&Account<'_>) -> Result<T>) -> Result<T> {
        let mut sides = Sides { base, new }.map(|(_, dataset)| dataset.clone());
        read(&gate::judge(&self.policy(base.0, new.0)?, sides.as_mut(), self.args.selection.case.as_ref())?)
    }

    /// Says why a commit is passed over, unless the user has asked us to stop.
    fn skip(commit: &Revision, error: &anyhow::Error) -> Result<String> {
        ensure!(!collect::is_interrupted(), "interrupted at {}", commit.title());
        console::warn(format_args!("skipping {}: {error:#}", commit.title()));
        Ok(format!("{error:#}"))
    }

    fn history(&self) -> Result<Exit> {
        let mut history = History::new(Filter { pattern: self.args.filter.as_ref(), unhit: false });
        let (mut previous, mut failed_at_start, mut warned) = (None::<(&Revision, Dataset)>, None, BTreeSet::new());
        for commit in &self.commits {
            let step = self.collect(commit).and_then(|dataset| {
                let new = (commit, &dataset);
                self.judge(previous.as_ref().map_or(new, |(commit, dataset)| (commit, dataset)), new, |account| {
                    account.missing_work.iter().try_for_each(|why| bail!("{why}"))?;
                    let fresh =
                        account.warnings.iter().chain(&account.idle_rules).filter(|it| warned.insert((*it).clone()));
                    fresh.for_each(|it| console::warn(printable(it)));
                    // Totals over different inputs would make no trend.
                    let failed: &BTreeSet<String> = failed_at_start.get_or_insert_with(|| {
                        dataset.cases.iter().filter(|it| it.failure.is_some()).map(|it| it.name().into()).collect()
                    });
                    let mut shown = dataset.clone();
                    shown.split_off(|name| failed.contains(name));
                    self.args.selection.apply(&mut shown)?;
                    history.add(commit, &shown, account);
                    Ok(())
                })?;
                Ok(dataset)
            });
            match step {
                Ok(dataset) => previous = Some((commit, dataset)),
                Err(error) => history.skip(commit, Self::skip(commit, &error)?),
            }
        }
        ensure!(previous.is_some(), "no commit of {} could be built and run", self.args.range);
        console::print(&match self.args.format.for_page() {
            Some(format) => render::page(&history.page(format == render::Format::Html), format),
            None => render::csv(history.sheet())?,
        })?;
        Ok(Exit::Success)
    }

    fn bisect(&self) -> Result<Exit> {
        let format = self.args.format.for_page().context("--bisect prints a verdict, as a table, markdown or html")?;
        let start = &self.commits[0];
        let base = self.collect(start).with_context(|| format!("the range's start, {}", start.title()))?;
        let verdict_on = |new: Run<'_>| self.judge((start, &base), new, |account| exit(&account.verdict));
        ensure!(
            verdict_on((start, &base))? == Exit::Success,
            "the range's start, {}, already breaks a limit; start earlier",
            start.title()
        );

        // That of the earliest commit that fails, or else of the last.
        let mut decisive = None;
        let finding = first_failing(self.commits.len() - 1, |index| {
            let commit = &self.commits[index];
            match self.collect(commit).and_then(|new| Ok((verdict_on((commit, &new))? == Exit::Failure, new))) {
                Ok((fails, new)) => {
                    decisive = if fails { Some((commit, new)) } else { decisive.take().or(Some((commit, new))) };
                    Ok(Some(fails))
                }
                Err(error) => Self::skip(commit, &error).map(|_| None),
            }
        })?;
        let stretch = |commits: &[Revision]| match commits {
            [first, .., last] => format!(
                "the {} from {} to {}",
                counted(commits.len(), "commit", "commits"),
                first.title(),
                last.title()
            ),
            _ => commits[0].title(),
        };
        let sides = match finding {
            Finding::Nothing => format!("The last commit, {}, holds", self.commits[self.commits.len() - 1].title()),
            Finding::Among(found) if found.start() == found.end() => {
                format!("The first commit that fails is {},", stretch(&self.commits[found]))
            }
            Finding::Among(found) => format!(
                "The first commit that fails is one of {}, of which only the last could be judged,",
                stretch(&self.commits[found])
            ),
            Finding::Unknown(last) => {
                bail!("{} could not be judged; all before that holds", stretch(&self.commits[last]))
            }
        };
        let sides = format!("{sides} against {}.", start.title());
        let (commit, new) = decisive.context("no commit was judged")?;
        let gate = Gate {
            policy: &self.policy(start, commit)?,
            selection: self.args.selection.case.as_ref(),
            format,
            filter: self.args.filter.as_ref(),
            sides: Some(&sides),
            remedy: &Remedy::None,
            remarks: None,
        };
        gate.run(Sides { base, new })
    }
}
