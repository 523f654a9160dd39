//! `cargo stats exec`: collects around any command.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::Exit;
use super::outcome::{self, Line};
use crate::collect::instructions::Shipped;
use crate::collect::{Collector, Program, Workload, cargo, switch};

#[derive(clap::Args)]
pub struct Args {
    /// Compare with a saved baseline or record, and fail if a statistic got worse
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    #[command(flatten)]
    outcome: outcome::Options,
    /// The command to run, and its arguments
    #[arg(required = true, last = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<Exit> {
    if let Some(file) = &args.against {
        ensure!(file.exists(), "{}: no such file; only `run` and `test` can build a revision", file.display());
    }
    let (workload, rest) = (switch::any_command(&args.command)?, [&["--".into()], &*args.command].concat());
    let line = Line { subcommand: "exec", rest: &rest, arguments: &workload.arguments };
    let plan = args.outcome.plan(args.against.is_some(), args.against.as_deref(), line)?;
    let shipped = |cachegrind| {
        let compiler = cargo::compiler(Workload::new("rustc".into(), env::var_os("RUSTC").unwrap_or("rustc".into())))?;
        let as_given = Workload::new(workload.name.clone(), args.command[0].clone());
        anyhow::Ok(Shipped {
            workload: Workload { arguments: workload.arguments.clone(), ..as_given },
            compiler,
            cachegrind,
        })
    };
    let program = Program { shipped: plan.cachegrind.clone().map(shipped).transpose()?, workload: workload.clone() };
    let new = Collector::require(plan.collector(&env::temp_dir()).collect_program(&program)?, &workload, || None)?;
    plan.finish(new, (&env::temp_dir(), &program))
}
