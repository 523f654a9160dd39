//! `cargo stats exec`: collects around any command.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Exit;
use super::job::{CollectedRuns, Job};
use super::outcome::{self, Bases};
use crate::input::committed;

#[derive(clap::Args)]
pub struct Args {
    /// Compare with a saved baseline or record, and fail if a statistic got worse
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    pub(super) outcome: outcome::OutcomeOptions,
    /// The command to run, and its arguments
    #[arg(required = true, last = true)]
    pub(super) command: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<Exit> {
    if let Some(file) = args.against.as_ref().filter(|file| committed::split(file).is_none()) {
        ensure!(file.exists(), "{}: no such file; only `run` and `test` can build a revision", file.display());
    }
    let job = Job::command(&args.command)?;
    let mut plan = args.outcome.plan(Bases { file: args.against.as_deref(), has_revision: false }, job.line())?;
    let CollectedRuns { new, program, scratch, .. } = job.run_alone(&mut plan)?;
    plan.finish(new, (&scratch, &program))
}
