//! Runs the gate, and prints its verdict.

use std::path::Path;

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::Exit;
use crate::collect::{Collector, Workload};
use crate::dataset::{Dataset, EmptyCell, amount, file_of, printable};
use crate::gate::harm::{self, Harm};
use crate::gate::pairing::Sides;
use crate::gate::{self, Acceptance, Assessment, Idle, Judgement, Passed, Policy, Verdict};
use crate::revision::{AcceptLine, Ledger};
use crate::view::filter::NumberFilter;
use crate::view::summary::{self, ComparisonRole, Findings, Remedy, Report};
use crate::{console, render, view};

pub struct Gate<'a> {
    pub policy: &'a Policy,
    pub selection: Option<&'a Regex>,
    pub format: render::PageFormat,
    pub filter: Option<&'a Regex>,
    pub is_full: bool,
    /// A sentence that says what is compared with what.
    pub sides: Option<String>,
    /// More sentences for the summary.
    pub notes: Vec<String>,
    pub remedy: &'a Remedy,
    /// The folders with the base's and the new side's remarks.
    pub remarks: Option<Sides<&'a Path>>,
    /// Runs an input of the new side once more, to see whether a failure is only jitter.
    pub again: Option<(Collector<'a>, &'a Workload)>,
}

impl<'a> Gate<'a> {
    pub fn new(policy: &'a Policy, remedy: &'a Remedy, format: render::PageFormat) -> Self {
        Self {
            policy,
            remedy,
            format,
            selection: None,
            filter: None,
            is_full: false,
            sides: None,
            notes: Vec::new(),
            remarks: None,
            again: None,
        }
    }

    pub fn run(&self, mut sides: Sides<Dataset>) -> Result<Exit> {
        self.present(&gate::judge(self.policy, sides.as_mut(), self.selection)?)
    }

    pub fn present(&self, assessment: &Assessment<'_>) -> Result<Exit> {
        let findings = self.findings(assessment, ComparisonRole::OnlyGate)?;
        for (_, warning) in assessment.idle_here.iter().filter(|(idle, _)| *idle == Idle::Line) {
            console::warn(printable(warning));
        }
        console::print(&summary::text(vec![findings], self.format, self.is_full))?;
        exit(&assessment.verdict)
    }

    /// Prints the assessment's warnings, and returns the rest for a summary.
    pub fn findings(&self, assessment: &Assessment<'_>, role: ComparisonRole) -> Result<Findings> {
        // What a baseline has saved is shown in full, so its warnings would only repeat that.
        for warning in assessment.warnings.iter().filter(|_| role != ComparisonRole::Saved) {
            console::warn(printable(warning));
        }
        let report = Report {
            role,
            policy: self.policy,
            remedy: self.remedy,
            format: self.format,
            is_full: self.is_full,
            filter: NumberFilter { pattern: self.filter, unhit: false },
            has_selection: self.selection.is_some(),
            remarks: self.remarks,
        };
        let mut findings = Findings::of(assessment, &report)?;
        let chance =
            self.jitter(assessment).or_else(|| assessment.judgements.iter().find_map(view::repeats::unrepeated));
        findings.notes.splice(..0, self.notes.iter().cloned().chain(chance));
        findings.sides.clone_from(&self.sides);
        Ok(findings)
    }

    /// Runs the worst input once more. Returns a sentence if it then fails, or gives another number.
    fn jitter(&self, assessment: &Assessment<'_>) -> Option<String> {
        let (collector, workload) = self.again.as_ref().filter(|_| matches!(assessment.verdict, Verdict::Failed))?;
        let Harm { judgement: Judgement { change, .. }, of, .. } = *harm::by_case(&assessment.judgements)
            .first()?
            .iter()
            .find(|it| !it.judgement.change.statistic.is_measured() && !it.judgement.change.is_overflow())?;
        let name = assessment.cases.name(of.pair);
        let paths = &collector.inputs.paths;
        let (file, path) = paths.get_key_value(name).or_else(|| paths.get_key_value(file_of(name)))?;
        let (mut run, complaint) = collector.run_on(workload, file, path).ok()?;
        if complaint.is_some() {
            return Some(format!("On a second run, {name} failed, so the program may not be deterministic."));
        }
        let suffix = change.suffix.as_deref();
        let column = run.column_of(change.statistic)?;
        if run.outermost(name)?.value(column).is_none() {
            run.give_files_their_sums(&[name.to_owned()].into_iter().collect(), EmptyCell::MakesItAbsent);
        }
        let value = run.outermost(name)?.value(column);
        let second = value.map_or_else(|| change.statistic.untouched(suffix), |value| amount(value, suffix));
        let first = assessment.cases.numbers(change, of).new;
        (first != second).then(|| view::repeats::jitter(change, name, [first, second]))
    }
}

/// What the lines in force accept.
pub fn accepted_in(ledger: &Ledger) -> impl Iterator<Item = Result<Acceptance>> {
    let parse = |AcceptLine { value, place }: &AcceptLine| {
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
