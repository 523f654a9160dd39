//! What is done with a collection: it is shown or gated, and saved.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Verdict;
use super::{check, show};
use crate::collect::arguments;
use crate::dataset::Dataset;
use crate::gate::Policy;
use crate::input;
use crate::{baseline, render};

#[derive(clap::Args)]
#[group(id = "outcome")]
pub struct Options {
    /// Save the merged record, to compare later runs with
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    pub input: input::Options,
    #[command(flatten)]
    show: show::Options,
    #[command(flatten)]
    check: check::Options,
}

impl Options {
    /// Finds mistakes in the flags and rules before the workload takes its time.
    pub fn plan(&self, has_base: bool) -> Result<Plan<'_>> {
        let check::Options { higher, lower, tolerance, exact, rules, allow_lost } = &self.check;
        let asks_to_judge = !higher.is_empty() || !lower.is_empty() || tolerance.is_some() || *exact || rules.is_some();
        ensure!(has_base || !asks_to_judge && !allow_lost, "the gate's flags need a base to judge by; add --against");
        let format = self.show.format.for_page();
        ensure!(
            !has_base || format.is_some() && self.show.filter.is_none() && !self.show.unhit,
            "--against prints a whole verdict, as a table, markdown or html; \
             for another --format, --filter or --unhit, add --save and give the file to `show` or `diff`"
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
    pub fn show(&self, new: &Dataset) -> Result<Verdict> {
        self.save(new)?;
        show::present(new, &self.options.show)?;
        Ok(Verdict::Holds)
    }

    pub fn gate(&self, base: &Dataset, new: &Dataset, accept: &str) -> Result<Verdict> {
        self.save(new)?;
        check::judge(base, new, &self.policy, accept, self.format)
    }

    /// `subcommand` and `rest` are the command line without our own flags.
    pub fn gate_on_file(
        &self,
        file: &Path,
        base: &Dataset,
        new: &Dataset,
        subcommand: &str,
        rest: &[OsString],
    ) -> Result<Verdict> {
        let maxima = self.options.input.max.iter().flat_map(|pattern| ["--max".into(), pattern.as_str().into()]);
        let ours: Vec<OsString> = maxima.chain(["--save".into(), file.into()]).collect();
        let accept = format!("cargo stats {subcommand} {}", arguments::quote(ours.iter().chain(rest)));
        if !self.options.save.as_ref().is_some_and(|save| is_same_file(save, file)) {
            return self.gate(base, new, &accept);
        }
        // Replacing the baseline after a failure would let a second try pass.
        let verdict = check::judge(base, new, &self.policy, &accept, self.format)?;
        if verdict == Verdict::Holds {
            self.save(new)?;
        }
        Ok(verdict)
    }

    fn save(&self, new: &Dataset) -> Result<()> {
        self.options.save.as_ref().map_or(Ok(()), |file| baseline::save(new, file))
    }
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    matches!((fs::canonicalize(one), fs::canonicalize(other)), (Ok(one), Ok(other)) if one == other)
}
