//! Runs the gate, and prints its verdict.

use std::path::Path;

use anyhow::{Context, Result, bail};
use regex::Regex;

use super::Exit;
use crate::dataset::{Dataset, printable};
use crate::gate::pairing::Sides;
use crate::gate::{self, Acceptance, Account, Passed, Policy, Verdict};
use crate::revision::Revision;
use crate::view::filter::Filter;
use crate::view::verdict::{Remedy, Report};
use crate::{console, render, view};

#[derive(Clone, Copy)]
pub struct Gate<'a> {
    pub policy: &'a Policy,
    pub selection: Option<&'a Regex>,
    pub format: render::Format,
    pub filter: Option<&'a Regex>,
    /// What is compared with what.
    pub sides: Option<&'a str>,
    pub remedy: &'a Remedy,
    /// The folders with the base's and the new side's remarks.
    pub remarks: Option<Sides<&'a Path>>,
}

impl Gate<'_> {
    pub fn run(&self, mut sides: Sides<Dataset>) -> Result<Exit> {
        self.present(&gate::judge(self.policy, sides.as_mut(), self.selection)?)
    }

    pub fn present(&self, account: &Account<'_>) -> Result<Exit> {
        account.warnings.iter().for_each(|warning| console::warn(printable(warning)));
        let filter = Filter { pattern: self.filter, unhit: false };
        let report = Report {
            policy: self.policy,
            sides: self.sides,
            remedy: self.remedy,
            filter,
            has_selection: self.selection.is_some(),
            remarks: self.remarks,
        };
        let pages = view::verdict::pages(account, &report, self.format)?;
        let pages = pages.iter().map(|page| render::page(page, self.format)).filter(|text| !text.is_empty());
        console::print(&pages.collect::<Vec<_>>().join("\n"))?;
        exit(&account.verdict)
    }
}

/// The `Stats-Accept:` lines of the commits after `start`, up to `end` or else `HEAD`.
pub fn accepted_since(start: &Revision, end: Option<&Revision>) -> Result<Vec<Result<Acceptance>>> {
    let mut lines = Vec::new();
    for (commit, message) in start.messages_since(end)? {
        let place = || format!("in the message of commit {commit:.10}");
        lines.extend(Acceptance::in_message(&message).map(|line| line.with_context(place)));
    }
    Ok(lines)
}

pub fn exit(verdict: &Verdict) -> Result<Exit> {
    match verdict {
        Verdict::Passed(Passed { .. }) => Ok(Exit::Success),
        Verdict::Failed => Ok(Exit::Failure),
        Verdict::Undecided(why) => bail!("{why}"),
    }
}
