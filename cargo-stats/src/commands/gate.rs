//! Runs the gate, and prints its verdict.

use std::path::Path;

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::Exit;
use crate::collect::{Collector, Workload, each};
use crate::dataset::{Dataset, amount, printable};
use crate::gate::harm::{self, Harm};
use crate::gate::pairing::Sides;
use crate::gate::{self, Acceptance, Account, Judgement, Passed, Policy, Verdict};
use crate::revision::{Ledger, Line};
use crate::view::filter::Filter;
use crate::view::verdict::{Remedy, Report};
use crate::{console, render, view};

pub struct Gate<'a> {
    pub policy: &'a Policy,
    pub selection: Option<&'a Regex>,
    pub format: render::Format,
    pub filter: Option<&'a Regex>,
    /// Sentences for the summary, such as what is compared with what.
    pub notes: Vec<String>,
    pub remedy: &'a Remedy,
    /// The folders with the base's and the new side's remarks.
    pub remarks: Option<Sides<&'a Path>>,
    /// What can run an input of the new side once more.
    pub again: Option<(Collector<'a>, &'a Workload)>,
}

impl Gate<'_> {
    pub fn run(&self, mut sides: Sides<Dataset>) -> Result<Exit> {
        self.present(&gate::judge(self.policy, sides.as_mut(), self.selection)?)
    }

    pub fn present(&self, account: &Account<'_>) -> Result<Exit> {
        account.warnings.iter().for_each(|warning| console::warn(printable(warning)));
        let jitter = self.jitter(account);
        let filter = Filter { pattern: self.filter, unhit: false };
        let report = Report {
            policy: self.policy,
            notes: &self.notes,
            remedy: self.remedy,
            jitter: jitter.as_deref(),
            filter,
            has_selection: self.selection.is_some(),
            remarks: self.remarks,
        };
        let pages = view::verdict::pages(account, &report, self.format)?;
        let pages = pages.iter().map(|page| render::page(page, self.format)).filter(|text| !text.is_empty());
        console::print(&pages.collect::<Vec<_>>().join("\n"))?;
        exit(&account.verdict)
    }

    /// Runs the worst input once more, and says so if its number is then another.
    fn jitter(&self, account: &Account<'_>) -> Option<String> {
        let (collector, workload) = self.again.as_ref().filter(|_| matches!(account.verdict, Verdict::Failed))?;
        let Harm { judgement: Judgement { change, .. }, of, .. } = *harm::by_case(&account.judgements)
            .first()?
            .iter()
            .find(|it| !it.judgement.change.statistic.is_measured())?;
        let name = account.cases.name(of.pair);
        let paths = &collector.inputs.paths;
        let (file, path) = paths.get_key_value(name).or_else(|| paths.get_key_value(each::file_of(name)))?;
        let (run, complaint) = collector.run_on(workload, file, path).ok()?;
        if complaint.is_some() {
            return Some(format!("Run once more, {name} failed, so the program may not be deterministic."));
        }
        let suffix = change.suffix.as_deref().filter(|_| !change.is_overflow());
        let value = run.outermost(name)?.value(run.column_of(change.statistic)?);
        let second = value.map_or_else(|| change.statistic.untouched(suffix), |value| amount(value, suffix));
        let first = account.cases.numbers(change, of).new;
        (first != second).then(|| view::repeats::jitter(change, name, [first, second]))
    }
}

/// What the lines in force accept.
pub fn accepted_in(ledger: &Ledger) -> impl Iterator<Item = Result<Acceptance>> {
    let parse = |Line { value, place }: &Line| {
        Acceptance::from_trailer(value).with_context(|| format!("in the message of {place}"))
    };
    ledger.in_force.iter().map(parse)
}

pub fn exit(verdict: &Verdict) -> Result<Exit> {
    match verdict {
        Verdict::Passed(Passed { .. }) => Ok(Exit::Success),
        Verdict::Failed => Ok(Exit::Failure),
        Verdict::Undecided(why) => bail!("{why}"),
    }
}
