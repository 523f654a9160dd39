//! `cargo stats run` and `cargo stats test`: build with statistics on, collect, and compare with a revision or file.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Exit;
use super::choice::Choice;
use super::gate::Gate;
use super::job::{CollectedRuns, Job, MayLack, accepted_since, where_to_accept};
use super::outcome::{self, Bases};
use crate::collect::Scratch;
use crate::gate::pairing::Sides;
use crate::input::committed;
use crate::revision::Revision;
use crate::view::summary::Remedy;
use crate::{console, input};

#[derive(clap::Args)]
#[command(override_usage = "cargo stats run|test [OPTIONS] [CARGO OPTIONS] [-- ARGUMENTS]")]
#[command(after_help = "Any other option goes to Cargo, and whatever follows `--` to the program or the tests.")]
pub struct Args {
    /// Compare with a Git revision or a saved baseline or record, and fail if a statistic got worse
    #[arg(long, value_name = "REV|FILE")]
    against: Option<OsString>,
    /// Pass even if the program at the --against revision has no statistics or fails on every input
    #[arg(long, requires = "against")]
    pub(super) allow_empty_base: bool,
    /// Show how the remarks changed in the cases that got worse
    #[arg(long, requires = "against")]
    pub(super) remarks: bool,
    #[command(flatten)]
    _workload: Choice,
    #[command(flatten)]
    pub(super) outcome: outcome::OutcomeOptions,
    #[arg(last = true, hide = true)]
    cargo: Vec<OsString>,
}

impl Args {
    pub(super) fn job(&self, subcommand: &'static str) -> Result<Job> {
        ensure!(
            subcommand == "run" || self.outcome.each.each.is_empty(),
            "--each is for `run` and `exec`: under `test`, each test is an input"
        );
        ensure!(
            subcommand == "run" || !self.outcome.measuring.instructions,
            "--instructions is for `run`, `exec` and `log`, since a test's count would be mostly its harness's. Give the \
             program a corpus with `run --each`"
        );
        Job::cargo(subcommand, &self.cargo)
    }
}

pub fn run(subcommand: &'static str, args: &Args) -> Result<Exit> {
    let job = args.job(subcommand)?;
    let base = args.against.as_ref().map(|name| Base::find(name.as_ref(), job.folder())).transpose()?;
    let file = match base {
        Some(Base::Revision(revision)) => return compare(revision, &job, args),
        Some(Base::File(file)) => Some(file),
        None => None,
    };
    ensure!(
        file.is_none() || !args.remarks,
        "--remarks needs a revision as the base, since a saved record holds no remarks"
    );
    let mut plan = args.outcome.plan(Bases { file: file.as_deref(), has_revision: false }, job.line())?;
    let CollectedRuns { new, program, scratch, .. } = job.run_alone(&mut plan)?;
    plan.finish(new, (&scratch, &program))
}

fn compare(revision: Revision, job: &Job, args: &Args) -> Result<Exit> {
    let check = &args.outcome.check;
    // The message is read with those of the commits, since it may repeat their lines.
    let message = check.accept_from.as_deref().map(read_message).transpose()?;
    let revision = if message.is_some() { revision.or_parent_if_amended()? } else { revision };
    let mut plan = args.outcome.plan(Bases { file: None, has_revision: true }, job.line())?;
    plan.policy =
        plan.policy.accepting([accepted_since(&revision, message.as_deref())?, check.accept.clone()].concat());

    let may_lack = if args.allow_empty_base { MayLack::Statistics } else { MayLack::Nothing };
    let CollectedRuns { base, new, program, scratch, remarks, notes } =
        job.run_beside(&revision, &mut plan, may_lack, args.remarks)?;
    let Some(base) = base else {
        console::warn(format_args!("{} has no statistics, so nothing was judged", revision.name));
        return plan.finish(new, (&scratch, &program));
    };
    let remedy = Remedy::Lines(where_to_accept(&revision, message.is_some()).into());
    let gate = Gate {
        sides: Some(revision.sides()),
        notes,
        remarks: remarks.as_ref().map(|folders| folders.as_ref().map(Scratch::path)),
        ..plan.gate(&remedy, (&scratch, &program))
    };
    plan.save(&new)?;
    gate.run(Sides { base, new })
}

pub(super) fn read_message(file: &Path) -> Result<String> {
    Ok(io::read_to_string(input::text::open(file)?)?)
}

enum Base {
    File(PathBuf),
    Revision(Revision),
}

impl Base {
    fn find(file: &Path, folder: &Path) -> Result<Self> {
        let name = file.to_string_lossy();
        match (file.exists(), Revision::find(&name, folder)) {
            (true, Ok(_)) => bail!(
                "--against {name}: both a file and a revision; write ./{name} for the file, {name}~0 for the revision"
            ),
            (true, Err(_)) => Ok(Self::File(file.to_owned())),
            (false, Err(_)) if committed::split(file).is_some() => Ok(Self::File(file.to_owned())),
            (false, revision) => Ok(Self::Revision(revision.with_context(|| {
                format!("--against {name}: neither a file nor a revision (to create a file, use --save)")
            })?)),
        }
    }
}
