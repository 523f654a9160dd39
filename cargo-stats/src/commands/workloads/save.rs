//! `cargo stats save`: writes the baseline of each workload anew.

use std::ffi::OsString;
use std::fs;

use anyhow::{Result, ensure};

use super::definition::Definition;
use super::file::{PATH, WorkloadsFile};
use super::line::{Parsed, Typed};
use crate::commands::outcome::Bases;
use crate::commands::{Exit, run};
use crate::dataset::printable;
use crate::view::spell;
use crate::{collect, console};

#[derive(clap::Args)]
#[command(override_usage = "cargo stats save [--workload NAME] [OPTIONS]")]
#[command(after_help = "Also takes the options of `cargo stats run`; they override .config/stats.toml.")]
pub struct Args {
    /// Save only this workload
    #[arg(long, value_name = "NAME")]
    workload: Option<String>,
    #[arg(last = true, hide = true)]
    cargo: Vec<OsString>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let mut typed = Typed::split::<run::Args>(&args.cargo);
    ensure!(
        typed.since.is_none() && !typed.has("against") && !typed.has("save"),
        "`save` writes each workload's `baseline` and compares nothing; for another file, use `run --workload NAME --save FILE`"
    );
    typed.workload.clone_from(&args.workload);
    let file = WorkloadsFile::enter(&mut typed)?;
    let picked = file.pick(typed.workload.as_deref())?;
    ensure!(
        picked.iter().any(|it| it.baseline.is_some()),
        r#"{}: there is nothing to save, as no workload has a baseline; add one, as in baseline = "stats.toml""#,
        picked.first().map_or(PATH, |it| &it.place)
    );
    let mut failed = Vec::new();
    for definition in picked {
        if let Err(error) = save(&file, definition, &typed) {
            ensure!(!collect::is_interrupted(), error);
            console::error(format_args!("the workload `{}`: {error:#}", printable(&definition.name)));
            failed.push(format!("`{}`", printable(&definition.name)));
        }
    }
    ensure!(failed.is_empty(), "the baseline stays as it was for {}", spell::list(failed, 10));
    Ok(Exit::Success)
}

fn save(file: &WorkloadsFile, definition: &Definition, typed: &Typed) -> Result<()> {
    let Some(baseline) = &definition.baseline else { return Ok(()) };
    let mut definition = definition.clone();
    // A baseline never holds instructions, so do not count them.
    let has_instructions = definition.flags.remove("instructions").is_some();
    let chosen = file.chosen(&definition, typed);
    let is_whole = chosen.is_whole;
    let before = fs::read(&baseline.path).ok();
    let parsed = Parsed::new(&definition, &typed.clone().with("save", &baseline.path), chosen)?;
    let job = parsed.job()?;
    let mut plan = parsed.options().plan(Bases::default(), job.line())?;
    if let Some(target) = &mut plan.target {
        target.is_written_anew = is_whole;
    }
    let run = job.run_alone(&mut plan).inspect_err(|_| {
        if has_instructions {
            console::note("if this workload has nothing to judge but instructions, remove its `baseline` key");
        }
    });
    let run = run?.new;
    ensure!(plan.save(&run)?, "some of its work failed");
    let state = if fs::read(&baseline.path).ok() == before { "is up to date" } else { "is saved; commit it" };
    console::print(&format!("{} {state}.\n", baseline.path.display()))
}
