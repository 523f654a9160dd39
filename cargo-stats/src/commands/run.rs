//! `cargo stats run` and `cargo stats test`: build with statistics on, collect, and compare with a revision or file.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::Exit;
use super::gate::Gate;
use super::outcome;
use crate::collect::cargo::Cargo;
use crate::collect::{Collector, Replay, Scratch, build};
use crate::dataset::Dataset;
use crate::gate::pairing::Sides;
use crate::revision::Revision;
use crate::{console, input};

#[derive(clap::Args)]
#[command(override_usage = "cargo stats run|test [OPTIONS] [CARGO OPTIONS] [-- ARGUMENTS]")]
#[command(after_help = "Any other option goes to Cargo, and whatever follows `--` to the program or the tests.")]
pub struct Args {
    /// Compare with a Git revision or a saved record, and fail if a statistic got worse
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
    let plan = args.outcome.plan(args.against.is_some())?;
    let cargo = Cargo::new(subcommand, &args.cargo)?;
    ensure!(
        subcommand == "run" || args.outcome.each.each.is_empty(),
        "--each is for `run` and `exec`: tests take no input"
    );
    let collector = args.outcome.collector(&cargo.folder, &cargo.arguments.workload)?;
    match args.against.as_ref().map(|name| Base::find(name.as_ref(), &cargo)).transpose()? {
        None => plan.show(working_tree(&cargo, &collector)?),
        Some(Base::File(file)) => {
            ensure!(!args.remarks, "--remarks needs a revision as the base, since a saved record has none");
            let base = input::load(
                std::slice::from_ref(&file),
                &input::Options { by_file: false, ..collector.options.clone() },
            )?;
            plan.gate_on_file(&file, base, working_tree(&cargo, &collector)?, subcommand, &args.cargo)
        }
        Some(Base::Revision(revision)) => {
            let stdin = Replay::of_stdin().filter(|_| collector.inputs.is_empty());
            compare(&revision, &cargo, Collector { stdin, ..collector }, &plan, args)
        }
    }
}

fn working_tree(cargo: &Cargo, collector: &Collector) -> Result<Dataset> {
    collector.collect_some(&build::build(cargo, None)?.workload)
}

/// The base runs first, so that the files that a workload leaves behind are the working tree's.
fn compare(
    revision: &Revision,
    cargo: &Cargo,
    collector: Collector,
    plan: &outcome::Plan,
    args: &Args,
) -> Result<Exit> {
    let name = &revision.name;
    let scratch = |prefix| args.remarks.then(|| Scratch::new(&cargo.folder, prefix)).transpose();
    let folders = scratch("remarks-base-")?.zip(scratch("remarks-new-")?);
    let remarks = folders.as_ref().map(|(base, new)| Sides { base: base.path(), new: new.path() });
    let collector = Collector { remarks: remarks.map(|folders| folders.base), ..collector };
    let base = revision.collect(cargo, &collector).with_context(|| format!("the base, {name}"))?;
    ensure!(
        base.is_some() || args.allow_empty_base,
        "{name} has no statistics, so it may be from before stats-runtime was adopted; \
         choose a later base, or pass --allow-empty-base"
    );
    if !cargo.arguments.is_quiet() {
        console::note("running the working tree");
    }
    let new = working_tree(cargo, &Collector { remarks: remarks.map(|folders| folders.new), ..collector })?;
    match base {
        Some(base) => plan.save_and_judge(
            &Gate { sides: Some(&revision.sides()), remarks, ..plan.gate(&revision.accepting()) },
            base,
            new,
        ),
        None => {
            console::warn(format_args!("{name} has no statistics, so nothing was judged"));
            plan.show(new)
        }
    }
}

enum Base {
    File(PathBuf),
    Revision(Revision),
}

impl Base {
    fn find(file: &Path, cargo: &Cargo) -> Result<Self> {
        let name = file.to_string_lossy();
        match (file.exists(), Revision::find(&name, cargo.package_folder())) {
            (true, Ok(_)) => bail!(
                "--against {name}: both a file and a revision; write ./{name} for the file, {name}~0 for the revision"
            ),
            (true, Err(_)) => Ok(Self::File(file.to_owned())),
            (false, revision) => {
                revision.map(Self::Revision).with_context(|| format!("--against {name}: neither a file nor a revision"))
            }
        }
    }
}
