//! The steps of the gate, from two datasets to a printed verdict.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use regex::Regex;

use super::Verdict;
use crate::compare::cases::{self, Cases, Move, Unpaired};
use crate::dataset::remark::Remark;
use crate::dataset::{Dataset, printable};
use crate::gate::{Judgement, Outcome, Policy};
use crate::input::remarks;
use crate::page::Table;
use crate::remarks::changes::{Census, between};
use crate::view::cases::Comparison;
use crate::view::filter::Filter;
use crate::view::verdict::Report;
use crate::{collect, compare, console, render, view};

/// Of the cases that got worse, how many have their remarks compared.
const MOST_EXPLAINED: usize = 100;

pub struct Gate<'a> {
    pub policy: &'a Policy,
    pub format: render::Format,
    pub filter: Option<&'a Regex>,
    /// What is compared with what.
    pub sides: Option<&'a str>,
    /// The command that accepts the change.
    pub accept: &'a str,
    /// Where each side's were collected.
    pub remarks: Option<[&'a Path; 2]>,
}

impl Gate<'_> {
    pub fn judge(&self, mut base: Dataset, mut new: Dataset) -> Result<Verdict> {
        let unpaired = align(self.policy, &mut base, &mut new)?;
        let (changes, unlike) = compare::changes(&base, &new)?;
        let cases = Cases::new(&base, &new);
        let (judgements, warnings) = self.policy.judge(changes, &cases);
        unlike.iter().chain(&warnings).for_each(|warning| console::warn(printable(warning)));
        let verdict = verdict(&judgements, &unpaired);

        let has_plots = self.format == render::Format::Html;
        let companions =
            judgements.iter().map(|it| &it.change).filter(|change| change.is_main && !change.is_noisy).collect();
        let most = if has_plots { [100, 100] } else { [3, 1] };
        let mut comparison = Comparison { cases: &cases, companions, most, has_plots, remarks: BTreeMap::new() };
        let remarks = self.explain(&judgements, &mut comparison)?;
        let (filter, is_undecided) = (Filter { pattern: self.filter, unhit: false }, verdict.is_err());
        let report = Report {
            sides: self.sides,
            accept: self.accept,
            filter,
            comparison,
            unpaired: &unpaired,
            remarks,
            is_undecided,
        };
        let pages = view::verdict::pages(&judgements, report, self.format);
        let pages = pages.iter().map(|page| render::page(page, self.format)).filter(|text| !text.is_empty());
        console::print(&pages.collect::<Vec<_>>().join("\n"))?;
        verdict
    }

    /// Compares the remarks of each case that is listed as worse, or with no cases, of the whole run.
    fn explain<'a>(&self, judgements: &[Judgement<'_>], comparison: &mut Comparison<'a>) -> Result<Vec<Table>> {
        let Some(folders) = self.remarks else { return Ok(Vec::new()) };
        let (mut tables, most) = (Vec::new(), if comparison.has_plots { 200 } else { 10 });
        let read = |input: &str| -> Result<Option<[Census; 2]>> {
            let [base, new] = folders.map(|folder| collect::remarks_of(folder, input));
            Ok(if base.exists() && new.exists() { Some([census(base)?, census(new)?]) } else { None })
        };
        let whole_run = read("")?;
        let of_whole_run = || whole_run.as_ref().map(|[base, new]| between(base, new)).unwrap_or_default();
        if comparison.cases.pairs.is_empty() {
            return Ok(vec![view::remarks::changes::in_case("the run", &of_whole_run(), most).0]
                .into_iter()
                .filter(|it| !it.rows.is_empty())
                .collect());
        }
        // Each case that is listed as worse, and the functions in which it moved most.
        let mut worse = Vec::<(usize, Vec<&String>)>::new();
        for (change, spread) in judgements.iter().filter_map(|it| Some((&it.change, it.spread.as_ref()?))) {
            let is_worse = |it: &&Move| change.better().is_none() || it.is_worse(change.better());
            for it in comparison.listed(change, spread).into_iter().filter(is_worse) {
                let function = comparison.cases.most_in(change, it).last();
                match worse.iter_mut().find(|(pair, _)| *pair == it.pair) {
                    Some((_, functions)) => functions.extend(function),
                    None => worse.extend((worse.len() < MOST_EXPLAINED).then(|| (it.pair, Vec::from_iter(function)))),
                }
            }
        }
        for (pair, blamed) in worse {
            let (name, families) = (comparison.cases.name(pair), comparison.cases.pairs[pair]);
            let own = read(name)?;
            // In one run, a remark belongs to the case that has its function's name.
            let is_inside = |function: &str| families.into_iter().flatten().any(|case| case.name() == function);
            let mut changes = match &own {
                Some([base, new]) => between(base, new),
                None => of_whole_run().into_iter().filter(|change| is_inside(&change.identity.function)).collect(),
            };
            changes.sort_by_key(|change| {
                blamed.iter().position(|it| **it == change.identity.function).unwrap_or(usize::MAX)
            });
            if !changes.is_empty() {
                let (table, lines) = view::remarks::changes::in_case(name, &changes, most);
                tables.push(table);
                comparison.remarks.insert(name, lines);
            }
        }
        Ok(tables)
    }
}

fn census(folder: PathBuf) -> Result<Census> {
    let files = std::fs::read_dir(folder)?.flatten().filter(|entry| entry.metadata().is_ok_and(|it| it.len() > 0));
    remarks::accumulate(&files.map(|entry| entry.path()).collect::<Vec<_>>(), |_: &Remark<'_>| true)
}

/// Refuses sides that do not stand for all their work, and leaves out the cases that cannot be compared.
pub fn align(policy: &Policy, base: &mut Dataset, new: &mut Dataset) -> Result<Unpaired> {
    if base.coverage.has_dropped || new.coverage.has_dropped {
        let name = if base.coverage.has_dropped { "base" } else { "new side" };
        bail!(
            "the {name} is missing counts, as a process had no memory to keep them; raise its limit and run it again"
        );
    }
    if let Some(why) = compare::coverage::unequal_losses(base.coverage, new.coverage).filter(|_| !policy.allows_lost) {
        bail!("{why}. Let each exit normally or call `flush()`, or pass --allow-lost to judge what is left");
    }
    let looks = policy.looks_at_cases();
    ensure!(
        !looks || !base.coverage.has_dropped_cases && !new.coverage.has_dropped_cases,
        "a process had more cases than it could keep; make fewer, or judge the totals alone with --case-tolerance off"
    );
    if looks && base.cases.is_empty() != new.cases.is_empty() {
        let side = if base.cases.is_empty() { "new side" } else { "base" };
        console::warn(format_args!("only the {side} has cases, so only the totals are judged"));
    }
    let pairs = looks && !base.cases.is_empty() && !new.cases.is_empty();
    Ok(cases::align(base, new, pairs))
}

pub fn verdict(judgements: &[Judgement<'_>], unpaired: &Unpaired) -> Result<Verdict> {
    let mut on_one_side = unpaired.failed.iter().filter(|(_, sides)| sides.contains(&None));
    if let Some((name, sides)) = on_one_side.next() {
        let side = if sides[0].is_some() { "in the base" } else { "on the new side" };
        let more = Some(on_one_side.count()).filter(|more| *more > 0).map(|more| format!(" (and {more} more)"));
        bail!("`{}` fails only {side}{}, so it cannot be judged", printable(name), more.unwrap_or_default());
    }
    let outcomes = || judgements.iter().map(|judgement| &judgement.outcome);
    let doubts = outcomes().filter_map(|outcome| if let Outcome::Doubtful(why) = outcome { Some(why) } else { None });
    let mut doubts: Vec<_> = doubts.map(|why| printable(why)).collect();
    doubts.dedup();
    match doubts.as_slice() {
        [] => {}
        [only] => bail!("{only}"),
        [first, rest @ ..] => bail!("{first} (and {} more cannot be judged)", rest.len()),
    }
    if outcomes().all(|outcome| matches!(outcome, Outcome::Unjudged)) {
        bail!(
            "nothing to judge: no statistic on both sides has a direction, apart from noisy and ignored ones. \
             Declare `better = higher` or `better = lower`, or pass --higher, --lower, --exact or --rules"
        );
    }
    Ok(if !unpaired.gone.is_empty() || outcomes().any(|outcome| matches!(outcome, Outcome::Fails(_))) {
        Verdict::Fails
    } else {
        Verdict::Holds
    })
}
