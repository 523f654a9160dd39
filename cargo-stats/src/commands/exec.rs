//! `cargo stats exec`: collects around any command.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Exit;
use super::outcome;
use crate::collect::switch;
use crate::input;

#[derive(clap::Args)]
pub struct Args {
    /// Compare with a saved record, and fail if a statistic got worse
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    outcome: outcome::Options,
    /// The command to run, and its arguments
    #[arg(required = true, last = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let plan = args.outcome.plan(args.against.is_some())?;
    let options = &args.outcome.input;
    let base = args.against.as_ref().map(|file| {
        ensure!(file.exists(), "{}: no such file; only `run` and `test` can build a revision", file.display());
        Ok((file, input::load(std::slice::from_ref(file), &input::Options { by_file: false, ..options.clone() })?))
    });
    let base = base.transpose()?;

    let workload = switch::any_command(&args.command)?;
    let new = args.outcome.collector(&env::temp_dir(), &workload.arguments)?.collect_some(&workload)?;

    match base {
        Some((file, base)) => plan.gate_on_file(file, base, new, "exec", &[&["--".into()], &*args.command].concat()),
        None => plan.show(new),
    }
}
