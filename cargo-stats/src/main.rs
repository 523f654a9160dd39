//! `cargo stats`: collects, merges, compares and gates statistics. `docs/command.md` is its reference.

mod baseline;
mod commands;
mod compare;
mod console;
mod gate;
mod input;
mod page;
mod remarks;
mod render;
mod view;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Collect, merge, compare and gate statistics
#[derive(Parser)]
#[command(bin_name = "cargo stats", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Merge files and folders, and print the total
    Show(commands::show::Args),
    /// Print what changed, by how much, and whether that is better or worse
    Diff(commands::diff::Args),
    /// Fail if a statistic moved the wrong way
    Check(commands::check::Args),
    /// Summarise, filter and compare optimization remarks
    Remarks(commands::remarks::Args),
}

/// How a command ended, if it could tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Holds,
    Fails,
}

fn main() -> ExitCode {
    // Cargo passes the subcommand's name first. Run directly, it is absent.
    let arguments = std::env::args_os().enumerate().filter(|(index, argument)| *index != 1 || argument != "stats");
    match run(Cli::parse_from(arguments.map(|(_, argument)| argument)).command) {
        Ok(Verdict::Holds) => ExitCode::SUCCESS,
        Ok(Verdict::Fails) => ExitCode::from(1),
        Err(error) => {
            console::error(format_args!("{error:#}"));
            ExitCode::from(2)
        }
    }
}

fn run(command: Command) -> Result<Verdict> {
    match command {
        Command::Show(args) => commands::show::run(&args),
        Command::Diff(args) => commands::diff::run(&args),
        Command::Check(args) => commands::check::run(&args),
        Command::Remarks(args) => commands::remarks::run(&args),
    }
}
