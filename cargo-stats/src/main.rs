//! `cargo stats`: collects, merges, compares and gates statistics. `docs/reference/commands.md` is its reference.

mod baseline;
mod collect;
mod commands;
mod console;
mod dataset;
mod gate;
mod growth;
mod input;
mod page;
mod remarks;
mod render;
mod revision;
mod search;
mod view;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ContextKind;
use clap::{CommandFactory, Parser, Subcommand};

use self::collect::arguments;
use self::collect::build::launch;
#[cfg(unix)]
use self::collect::groups::warden;
use self::collect::instructions::timeline;
use self::collect::test_inputs::runner;
use self::commands::Exit;
use self::commands::failed_save::IntendedSave;

/// See what a program counted, and find what made it worse
#[derive(Parser)]
#[command(bin_name = "cargo stats", version)]
#[command(after_help = "Run `cargo stats check` before each commit. If nothing is set up yet, it shows you how")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program with statistics on, and show, save or compare them
    Run(commands::run::Args),
    /// Run the tests with statistics on, and show, save or compare them
    Test(commands::run::Args),
    /// Collect statistics around any command
    Exec(commands::exec::Args),
    /// Merge files and folders, and print the total
    Show(commands::show::Args),
    /// Print what changed, by how much, and whether that is better or worse
    Diff(commands::diff::Args),
    /// Run the workloads of .config/stats.toml, or read two files, and fail if something got worse
    Check(commands::check::Args),
    /// Run the workloads of .config/stats.toml, and write their baselines anew
    Save(commands::workloads::save::Args),
    /// Summarise, filter and compare optimization remarks
    Remarks(commands::remarks::Args),
    /// Show how fast each statistic grows with the size of the input
    Growth(commands::growth::Args),
    /// Run each commit of a range, and show where statistics moved
    Log(commands::log::Args),
    /// Find the one transformation that makes a command fail
    Bisect(commands::bisect::Args),
    /// Turn off one rewrite at a time, and rank the rewrites by how far that moves a statistic
    Worth(commands::worth::Args),
}

fn main() -> ExitCode {
    timeline::note_start();
    // Cargo passes the subcommand's name first. Run directly, it is absent.
    let arguments = std::env::args_os().enumerate().filter(|(index, argument)| *index != 1 || argument != "stats");
    let line: Vec<_> = arguments.map(|(_, argument)| argument).collect();
    let save = IntendedSave::of(&line);
    let outcome = match &line[..] {
        [_, flag, rest @ ..] if flag == launch::FLAG => {
            launch::report(rest.iter().cloned()).map(|()| ExitCode::SUCCESS)
        }
        [_, flag, rest @ ..] if flag == runner::FLAG => runner::run(rest),
        #[cfg(unix)]
        [_, flag] if flag == warden::FLAG => {
            warden::run();
            Ok(ExitCode::SUCCESS)
        }
        _ => run(line).map(|exit| match exit {
            Exit::Success => ExitCode::SUCCESS,
            Exit::Failure => ExitCode::from(1),
        }),
    };
    let code = outcome.unwrap_or_else(|error| {
        match error.downcast_ref::<clap::Error>() {
            Some(mistake) => _ = mistake.print(),
            None => console::error(format_args!("{error:#}")),
        }
        if let Some(save) = save {
            save.note_failure(&error);
        }
        ExitCode::from(2)
    });
    collect::die_if_interrupted();
    code
}

/// Puts a command line in the order that clap needs, where our flags mix freely with Cargo's.
fn separate(mut line: Vec<OsString>) -> Vec<OsString> {
    let cli = Cli::command();
    let subcommand = line.get(1).and_then(|name| cli.find_subcommand(name));
    if let Some(subcommand) = subcommand.filter(|it| it.get_arguments().any(|argument| argument.get_id() == "cargo")) {
        let words = line.split_off(2);
        line.extend(arguments::ours_first(subcommand, words));
    }
    line
}

/// If clap knows which flag was meant, its other tip, to pass the word on after `--`, would mislead.
fn with_one_tip(mut mistake: clap::Error) -> clap::Error {
    if mistake.get(ContextKind::SuggestedArg).is_some() {
        mistake.remove(ContextKind::Suggested);
    }
    mistake
}

fn run(line: Vec<OsString>) -> Result<Exit> {
    if let [_, subcommand, words @ ..] = &line[..]
        && let Some(outcome) = commands::workloads::intercept(&subcommand.to_string_lossy(), words)
    {
        return outcome;
    }
    let cli = match Cli::try_parse_from(separate(line)) {
        Err(help) if !help.use_stderr() => help.exit(),
        parsed => parsed.map_err(with_one_tip)?,
    };
    match cli.command {
        Command::Run(args) => commands::run::run("run", &args),
        Command::Test(args) => commands::run::run("test", &args),
        Command::Exec(args) => commands::exec::run(&args),
        Command::Show(args) => commands::show::run(&args),
        Command::Diff(args) => commands::diff::run(&args),
        Command::Check(args) => commands::check::run(&args),
        Command::Save(args) => commands::workloads::save::run(&args),
        Command::Remarks(args) => commands::remarks::run(&args),
        Command::Growth(args) => commands::growth::run(&args),
        Command::Log(args) => commands::log::run(&args),
        Command::Bisect(args) => commands::bisect::run(&args),
        Command::Worth(args) => commands::worth::run(&args),
    }
}
