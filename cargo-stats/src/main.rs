//! `cargo stats`: collects, merges, compares and gates statistics. `docs/command.md` is its reference.

mod baseline;
mod commands;
mod console;
mod input;
mod page;
mod remarks;
mod render;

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
        Command::Remarks(args) => commands::remarks::run(&args),
    }
}
