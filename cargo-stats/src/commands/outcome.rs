//! What is done with a collection: it is shown or gated, and saved.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Exit;
use super::gate::Gate;
use super::{check, show};
use crate::collect::{Collector, arguments, each};
use crate::dataset::Dataset;
use crate::gate::pairing::Sides;
use crate::gate::{self, Policy, Verdict};
use crate::input;
use crate::view::spell::counted;
use crate::{baseline, console, render};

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
    pub fn show(&self, new: Dataset) -> Result<Exit> {
        self.save(&new)?;
        let failed = new.cases.iter().filter(|case| case.failure.is_some()).count();
        show::present(new, &self.options.show, &Default::default())?;
        ensure!(failed == 0, "{} failed, so the totals lack some work", counted(failed, "input", "inputs"));
        Ok(Exit::Success)
    }

    /// The gate, with nothing to say of the sides yet.
    pub fn gate<'a>(&'a self, accept: &'a str) -> Gate<'a> {
        let filter = self.options.show.filter.as_ref();
        let selection = self.options.show.selection.case.as_ref();
        Gate { policy: &self.policy, selection, format: self.format, filter, sides: None, accept, remarks: None }
    }

    pub fn save_and_judge(&self, gate: &Gate<'_>, base: Dataset, new: Dataset) -> Result<Exit> {
        self.save(&new)?;
        gate.run(Sides { base, new })
    }

    /// `subcommand` and `rest` are the command line without our own flags.
    pub fn gate_on_file(
        &self,
        file: &Path,
        base: Dataset,
        new: Dataset,
        subcommand: &str,
        rest: &[OsString],
    ) -> Result<Exit> {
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
        // Saving after a failure would let a second try pass, and saving small losses would let them add up.
        let (gate, to_save, mut sides) = (self.gate(&accept), new.clone(), Sides { base, new });
        let account = gate::judge(gate.policy, sides.as_mut(), gate.selection)?;
        let exit = gate.present(&account);
        if matches!(account.verdict, Verdict::Passed(_)) {
            if gate.selection.is_some() {
                console::note(format_args!(
                    "{} is kept as it was, since --case judges only a part of it",
                    file.display()
                ));
            } else if account.judgements.iter().any(|judgement| judgement.has_slipped) {
                console::note(format_args!(
                    "{} is kept as it was, so that losses within the tolerance cannot add up; to replace it, --save without --against",
                    file.display()
                ));
            } else {
                self.save(&to_save)?;
            }
        }
        exit
    }

    fn save(&self, new: &Dataset) -> Result<()> {
        self.options.save.as_ref().map_or(Ok(()), |file| baseline::save(new, file))
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}
