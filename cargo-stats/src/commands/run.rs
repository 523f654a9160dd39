//! `cargo stats run` and `cargo stats test`: build with statistics on, collect, and compare with a revision or file.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Exit;
use super::gate::{Gate, accepted_in};
use super::outcome::{self, Line};
use crate::collect::cargo::Cargo;
use crate::collect::tests::TestRun;
use crate::collect::{Collector, Program, Scratch};
use crate::dataset::{Dataset, printable};
use crate::gate::Acceptance;
use crate::gate::pairing::Sides;
use crate::revision::Revision;
use crate::view::verdict::Remedy;
use crate::{console, input};

#[derive(clap::Args)]
#[command(override_usage = "cargo stats run|test [OPTIONS] [CARGO OPTIONS] [-- ARGUMENTS]")]
#[command(after_help = "Any other option goes to Cargo, and whatever follows `--` to the program or the tests.")]
pub struct Args {
    /// Compare with a Git revision or a saved baseline or record, and fail if a statistic got worse
    #[arg(long, value_name = "REV|FILE")]
    against: Option<OsString>,
    /// If the revision has no statistics, show the new ones and pass
    #[arg(long, requires = "against")]
    allow_empty_base: bool,
    /// Show how the remarks changed in the cases that got worse
    #[arg(long, requires = "against")]
    remarks: bool,
    #[command(flatten)]
    outcome: outcome::Options,
    #[arg(last = true, hide = true)]
    cargo: Vec<OsString>,
}

pub fn run(subcommand: &'static str, args: &Args) -> Result<Exit> {
    ensure!(
        subcommand == "run" || args.outcome.each.each.is_empty(),
        "--each is for `run` and `exec`: under `test`, each test is an input"
    );
    ensure!(
        subcommand == "run" || !args.outcome.measuring.instructions,
        "--instructions is for `run`, `exec` and `log`, since a test's count would be mostly its harness's. Give the \
         program a corpus with `run --each`"
    );
    let cargo = Cargo::new(subcommand, &args.cargo)?;
    let base = args.against.as_ref().map(|name| Base::find(name.as_ref(), &cargo, args)).transpose()?;
    let file = if let Some(Base::File(file)) = &base { Some(&**file) } else { None };
    ensure!(file.is_none() || !args.remarks, "--remarks needs a revision as the base, since a saved record has none");
    let line = Line { subcommand, rest: &args.cargo, arguments: &cargo.arguments.workload };
    let mut plan = args.outcome.plan(base.is_some(), file, line)?;
    if let Some(Base::Revision { revision, message }) = &base {
        plan.policy.accepted = accepted(revision, message.as_deref(), args)?;
        return compare(revision, &cargo, plan, args);
    }
    let program = Program::of_working_tree(&cargo, plan.cachegrind.as_ref(), |_| ())?;
    let new = plan.collector(&cargo.folder).collect_program(&program)?;
    let new = Collector::require(new, &program.workload, || cargo.advice_on_features())?;
    if subcommand == "test" {
        plan.inputs.tests = TestRun::find(&cargo)?;
    }
    plan.finish(new, (&cargo.folder, &program))
}

/// What the commits since the base, the message of the next one, and `--accept` accept together.
fn accepted(base: &Revision, message: Option<&str>, args: &Args) -> Result<Vec<Acceptance>> {
    let ledger = base.ledger_until_now(message)?;
    for (line, why) in &ledger.void {
        let (value, place) = (printable(&line.value), &line.place);
        console::note(format_args!("`Stats-Accept: {value}` in {place} does not count, since {why}"));
    }
    if !ledger.in_force.is_empty() && base.is_cut_off() {
        console::warn(
            "this shallow clone cannot show whether the base has already spent a `Stats-Accept` line; fetch the whole \
             history, as `fetch-depth: 0` does",
        );
    }
    accepted_in(&ledger).chain(args.outcome.check.accept.iter().cloned().map(Ok)).collect()
}

/// The base runs first, so that the files that a workload leaves behind are the working tree's.
fn compare(revision: &Revision, cargo: &Cargo, mut plan: outcome::Plan, args: &Args) -> Result<Exit> {
    let name = &revision.name;
    let collector = plan.collector(&cargo.folder);
    let scratch = |prefix| args.remarks.then(|| Scratch::new(&cargo.folder, prefix)).transpose();
    let folders = scratch("remarks-base-")?.zip(scratch("remarks-new-")?);
    let remarks = folders.as_ref().map(|(base, new)| Sides { base: base.path(), new: new.path() });
    let (base_remarks, new_remarks) = (remarks.map(|it| it.base), remarks.map(|it| it.new));
    let collect = |program, remarks| Collector { remarks, ..collector.clone() }.collect_program(program);
    let of_base = || format!("the base, {name}");
    let check_base = |base: Option<Dataset>| {
        ensure!(
            base.is_some() || args.allow_empty_base,
            "{name} has no statistics, so it may be from before stats-runtime was adopted; \
             choose a later base, or pass --allow-empty-base{}",
            cargo.advice_on_features().map(|advice| format!(". Or the cause is that {advice}")).unwrap_or_default()
        );
        Ok(base)
    };
    let cachegrind = plan.cachegrind.as_ref();
    let working_tree = || Program::of_working_tree(cargo, cachegrind, |cargo| cargo.announce("the working tree"));

    let (earlier, program) = (revision.program(cargo, cachegrind).with_context(of_base)?, &mut None);
    let (base, new, program) = match &earlier {
        Some(earlier) if collector.each.repeat.is_some() => {
            let program = &*program.insert(working_tree()?);
            let [base, new] =
                collector.in_turns([(&earlier.workload, base_remarks), (&program.workload, new_remarks)])?;
            let base = collector.finish_program(earlier, base).with_context(of_base)?;
            (check_base(base)?, collector.finish_program(program, new)?, program)
        }
        _ => {
            let base = earlier.as_ref().map_or(Ok(None), |it| collect(it, base_remarks)).with_context(of_base)?;
            let (base, program) = (check_base(base)?, &*program.insert(working_tree()?));
            (base, collect(program, new_remarks)?, program)
        }
    };
    let new = Collector::require(new, &program.workload, || cargo.advice_on_features())?;
    if cargo.subcommand == "test" {
        plan.inputs.tests = TestRun::find(cargo)?;
    }
    let source = (&*cargo.folder, program);
    let Some(base) = base else {
        console::warn(format_args!("{name} has no statistics, so nothing was judged"));
        return plan.finish(new, source);
    };
    let mut sides = Sides { base, new };
    let variation = plan.remeasure(earlier.as_ref(), source, &mut sides)?;
    let (notes, remedy) = (
        [revision.sides()].into_iter().chain(variation).collect(),
        Remedy::Lines(where_to_accept(revision, args).into()),
    );
    plan.save_and_judge(&Gate { notes, remarks, ..plan.gate(&remedy, source) }, sides)
}

fn where_to_accept(base: &Revision, args: &Args) -> &'static str {
    // Git sets this for the hooks of a commit.
    if std::env::var_os("GIT_INDEX_FILE").is_some() && args.outcome.check.accept_from.is_none() {
        "the commit's message, and commit with --no-verify, since this hook cannot read it"
    } else if base.is_cut_off() {
        "the message of the branch's last commit, which is all that this shallow clone reads"
    } else {
        "a commit's message"
    }
}

enum Base {
    File(PathBuf),
    /// `message` is that of `--accept-from`, which is read with those of the commits, since it may repeat their lines.
    Revision {
        revision: Revision,
        message: Option<String>,
    },
}

impl Base {
    fn find(file: &Path, cargo: &Cargo, args: &Args) -> Result<Self> {
        let name = file.to_string_lossy();
        match (file.exists(), Revision::find(&name, cargo.package_folder())) {
            (true, Ok(_)) => bail!(
                "--against {name}: both a file and a revision; write ./{name} for the file, {name}~0 for the revision"
            ),
            (true, Err(_)) => Ok(Self::File(file.to_owned())),
            (false, revision) => {
                let revision = revision.with_context(|| format!("--against {name}: neither a file nor a revision"))?;
                let Some(file) = &args.outcome.check.accept_from else {
                    return Ok(Self::Revision { revision, message: None });
                };
                let message = Some(io::read_to_string(input::text::open(file)?)?);
                Ok(Self::Revision { revision: revision.or_parent_if_amended()?, message })
            }
        }
    }
}
