//! `cargo stats bisect`: finds the transformation that makes a command fail.

use std::ffi::OsString;

use anyhow::{Result, bail};
use regex::Regex;

use super::Exit;
use crate::collect::trial::TrialRunner;
use crate::collect::{self, arguments, each, switch};
use crate::search::transformations::{CONFIRMATIONS, Search};
use crate::{console, view};

#[derive(clap::Args)]
pub struct Args {
    /// Search only the rewrites whose key matches; all other rewrites are always allowed to fire
    #[arg(long, value_name = "REGEX")]
    only: Option<Regex>,
    #[command(flatten)]
    ending: each::Ending,
    /// A command that fails when every transformation is allowed, and passes when none is
    #[arg(required = true, last = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let trials = TrialRunner::new(switch::any_command(&args.command)?, args.ending.clone())?;
    let progress = console::bar("Bisecting", 1);
    let mut runs = 0;
    let mut search = Search::new(|setting: &str| {
        let trial = trials.run(setting)?;
        runs += 1;
        let attempts: u64 = trial.counts.iter().map(|it| it.count).sum();
        let expected = u64::from(attempts.max(1).ilog2()) + 8 + 2 * CONFIRMATIONS as u64;
        progress.set_length(expected.max(runs + 1).max(progress.length().unwrap_or(0)));
        progress.set_position(runs);
        Ok(trial)
    });
    let answer = search.find(args.only.as_ref(), || trials.output());
    let failing = search.into_failing();
    progress.finish_and_clear();
    if collect::is_interrupted() {
        let so_far = failing.map(|it| format!("; so far, it fails with RUST_STATS_ALLOW={}", arguments::quote([it])));
        bail!("interrupted after {}{}", view::spell::counted(runs, "run", "runs"), so_far.unwrap_or_default());
    }
    console::print(&view::culprits::text(&answer?, runs))?;
    Ok(Exit::Success)
}
