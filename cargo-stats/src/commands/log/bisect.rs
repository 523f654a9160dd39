//! `cargo stats log --bisect`: finds the first commit of a range that fails the gate.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::Log;
use crate::commands::Exit;
use crate::commands::gate::{Gate, accepted_in, exit};
use crate::dataset::Dataset;
use crate::gate::Acceptance;
use crate::gate::pairing::Sides;
use crate::search::first::{FirstFailure, first_failing};
use crate::search::history;
use crate::search::symptoms::Symptoms;
use crate::view::spell::counted;
use crate::view::summary::Remedy;

impl Log<'_> {
    /// The base to compare with from each commit on. It is the start of the range, plus each statistic and input that
    /// was added or fixed later, with its value in the commit that did so.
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
        let mut latest = start;
        loop {
            let missing = &history::missing_from(&base, &self.end) & &watched;
            // Under `--exact`, the arrival of an input is itself what fails.
            let mut newcomers = &history::finished_inputs(&self.end) - &history::finished_inputs(&base);
            newcomers.retain(|_| !self.policy.is_exact && !base.cases.is_empty());
            let has_any = |dataset: Dataset| {
                dataset.totals.iter().any(|total| missing.contains(&total.key))
                    || !history::finished_inputs(&dataset).is_disjoint(&newcomers)
            };
            let search =
                || first_failing(latest..=self.commits.len() - 1, |index| Ok(self.collect(index)?.ok().map(has_any)));
            let is_complete = missing.is_empty() && newcomers.is_empty();
            let Some(FirstFailure::Among(found)) = (!is_complete).then(search).transpose()? else { return Ok(bases) };
            latest = *found.end();
            let later = self.collect(latest)?.map_err(anyhow::Error::msg)?;
            let arrived = &history::finished_inputs(&later) & &newcomers;
            base = history::graft_inputs(history::graft(base, later.clone(), &missing), later, &arrived);
            bases.insert(latest, base.clone());
        }
    }

    /// The commits at which the search starts again with a new base. There is one on each side of a commit whose line
    /// has no amount. Otherwise that line would excuse every other commit's loss too.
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

    pub(super) fn bisect(&self) -> Result<Exit> {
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
            FirstFailure::Unknown(last) => bail!("{} could not be judged; every earlier commit passes", stretch(&last)),
        };
        let later = if bases.len() > 1 { ". What was added later is compared with its first value" } else { "" };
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
