//! The commands that run the workloads of `.config/stats.toml`.
//!
//! A workload is a stored command line. `file` reads it, and `line` turns it into the flags that `run`, `log` and `worth`
//! parse anyway, so the two cannot mean different things. `check` and `save` go through all the workloads. For
//! `--since`, `since` reads the file as it was, and `earlier` compares one workload and its baseline with that.

mod check;
mod definition;
mod earlier;
mod file;
mod keys;
mod line;
pub mod save;
mod since;

use std::ffi::OsString;

use anyhow::{Result, ensure};

use self::file::WorkloadsFile;
use self::line::{Parsed, Typed};
use super::{Exit, exec, log, run, worth};

/// Runs a command line if it is for workloads. `words` follow the subcommand. With `None`, clap is to parse the line.
pub fn intercept(subcommand: &str, words: &[OsString]) -> Option<Result<Exit>> {
    let typed = match subcommand {
        "check" | "run" | "test" => Typed::split::<run::Args>(words),
        "log" => Typed::split::<log::Args>(words),
        "worth" => Typed::split::<worth::Args>(words),
        _ => return None,
    };
    match subcommand {
        _ if typed.asks_for_help() => None,
        "check" => (!typed.may_name_files()).then(|| check::run(typed)),
        _ => typed.workload.is_some().then(|| run_one(subcommand, typed)),
    }
}

fn run_one(subcommand: &str, mut typed: Typed) -> Result<Exit> {
    ensure!(typed.since.is_none(), "--since is for `check`; here, write --against");
    let file = WorkloadsFile::enter(&mut typed)?;
    let definition = file.pick(typed.workload.as_deref())?[0];
    let chosen = file.chosen(definition, &typed);
    if subcommand == "run" || subcommand == "test" {
        return match Parsed::new(definition, &typed, chosen)? {
            Parsed::Cargo(subcommand, args) => run::run(subcommand, &args),
            Parsed::Exec(args) => exec::run(&args),
        };
    }
    ensure!(
        definition.command == "run" || typed.has("from"),
        "{}: `{subcommand}` builds a program with `cargo run`, and this workload's command is `{}`",
        definition.place,
        definition.command
    );
    if subcommand == "log" {
        let mut args: log::Args = line::parse(definition, &typed, &["format"])?;
        args.check.workload = Some(chosen);
        log::run(&args)
    } else {
        worth::run(&line::parse(definition, &typed, &["format", "repeat"])?)
    }
}
