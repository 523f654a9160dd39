//! What is done with a collection: it is shown or gated, and saved.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Verdict;
use super::verdict::Gate;
use super::{check, show};
use crate::collect::{Collector, arguments, each};
use crate::dataset::Dataset;
use crate::gate::Policy;
use crate::input;
use crate::view::spell::counted;
use crate::{baseline, render};

/// A longer one, as after a pattern that the shell has expanded, would bury the verdict.
const LONGEST_COMMAND: usize = 200;

#[derive(clap::Args)]
#[group(id = "outcome")]
pub struct Options {
    /// Save the merged record, to compare later runs with
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    pub each: each::Options,
    #[command(flatten)]
    pub input: input::Options,
    #[command(flatten)]
    show: show::Options,
    #[command(flatten)]
    check: check::Options,
}

impl Options {
    /// `arguments` are the workload's.
    pub fn collector<'a>(&'a self, scratch: &'a Path, arguments: &[OsString]) -> Result<Collector<'a>> {
        Collector::new(scratch, &self.input, &self.each, arguments)
    }

    /// Finds mistakes in the flags and rules before the workload takes its time.
    pub fn plan(&self, has_base: bool) -> Result<Plan<'_>> {
        ensure!(has_base || !self.check.asks_to_judge(), "the gate's flags need a base to judge by; add --against");
        let format = self.show.format.for_page();
        ensure!(
            !has_base || format.is_some() && !self.show.unhit,
            "--against prints a verdict, as a table, markdown or html; \
             for another --format or for --unhit, add --save and give the file to `show` or `diff`"
        );
        Ok(Plan { options: self, policy: self.check.policy()?, format: format.unwrap_or_default() })
    }
}

pub struct Plan<'a> {
    options: &'a Options,
    policy: Policy,
    format: render::Format,
}

impl Plan<'_> {
    pub fn show(&self, new: Dataset) -> Result<Verdict> {
        self.save(|| new.record(|_| true))?;
        let failed = new.cases.iter().filter(|case| case.failure.is_some()).count();
        show::present(new, &self.options.show, &Default::default())?;
        ensure!(failed == 0, "{} failed, so the totals lack some work", counted(failed, "input", "inputs"));
        Ok(Verdict::Holds)
    }

    /// The gate, with nothing to say of the sides yet.
    pub fn gate<'a>(&'a self, accept: &'a str) -> Gate<'a> {
        let filter = self.options.show.filter.as_ref();
        Gate { policy: &self.policy, format: self.format, filter, sides: None, accept, remarks: None }
    }

    pub fn save_and_judge(&self, gate: &Gate<'_>, base: Dataset, new: Dataset) -> Result<Verdict> {
        self.save(|| new.record(|_| true))?;
        self.judge(gate, base, new)
    }

    fn judge(&self, gate: &Gate<'_>, mut base: Dataset, mut new: Dataset) -> Result<Verdict> {
        self.options.show.selection.apply(&mut [&mut base, &mut new])?;
        gate.judge(base, new)
    }

    /// `subcommand` and `rest` are the command line without our own flags.
    pub fn gate_on_file(
        &self,
        file: &Path,
        base: Dataset,
        new: Dataset,
        subcommand: &str,
        rest: &[OsString],
    ) -> Result<Verdict> {
        let Options { input, each, .. } = self.options;
        let maxima = input.max.iter().flat_map(|pattern| ["--max".into(), pattern.as_str().into()]);
        let ours = maxima
            .chain(input.by_file.then(|| "--by-file".into()))
            .chain(each.words())
            .chain(["--save".into(), file.into()]);
        let mut accept = format!("cargo stats {subcommand} {}", arguments::quote(ours.chain(rest.iter().cloned())));
        if accept.len() > LONGEST_COMMAND {
            accept = format!("run the same command with --save {} in place of --against", arguments::quote([file]));
        }
        if !self.options.save.as_ref().is_some_and(|save| is_same_file(save, file)) {
            return self.save_and_judge(&self.gate(&accept), base, new);
        }
        // Replacing the baseline after a failure would let a second try pass.
        let record = new.record(|_| true);
        let verdict = self.judge(&self.gate(&accept), base, new)?;
        if verdict == Verdict::Holds {
            self.save(|| record)?;
        }
        Ok(verdict)
    }

    fn save(&self, record: impl FnOnce() -> String) -> Result<()> {
        self.options.save.as_ref().map_or(Ok(()), |file| baseline::save(&record(), file))
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}
