//! The runs that `run`, `test`, `exec` and `check` make: of the working tree alone, or beside a revision.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::gate::accepted_in;
use super::outcome::{CommandLine, Plan};
use super::trees::{self, Tree};
use crate::collect::cargo::{self, Cargo};
use crate::collect::instructions::Shipped;
use crate::collect::test_inputs::TestRun;
use crate::collect::{self, Collector, Program, Scratch, Workload, WorkloadFailed, switch};
use crate::console;
use crate::dataset::{Dataset, printable};
use crate::gate::Acceptance;
use crate::gate::pairing::Sides;
use crate::revision::{Revision, check_untracked_files};

/// What to run. While it lives, it keeps other runs out of its target folder.
pub struct Job {
    runner: Runner,
    /// The command line without our own flags.
    rest: Vec<OsString>,
}

enum Runner {
    Cargo(Box<Cargo>),
    Command(Workload),
}

pub struct CollectedRuns {
    /// `None` if no revision was run, or it has no statistics.
    pub base: Option<Dataset>,
    pub new: Dataset,
    /// The new side's program.
    pub program: Program,
    pub scratch: PathBuf,
    pub remarks: Option<Sides<Scratch>>,
    /// Sentences on what the comparison may not show.
    pub notes: Vec<String>,
}

/// What the base revision may lack without that being an error.
#[derive(Clone, Copy, PartialEq)]
pub enum MayLack {
    Nothing,
    Statistics,
    /// The revision is older than the workload, so it may not even build or run with the workload's flags.
    Program,
}

impl Job {
    pub fn cargo(subcommand: &'static str, words: &[OsString]) -> Result<Self> {
        Ok(Self { runner: Runner::Cargo(Cargo::new(subcommand, words)?.into()), rest: words.to_vec() })
    }

    pub fn command(words: &[OsString]) -> Result<Self> {
        Ok(Self { runner: Runner::Command(switch::any_command(words)?), rest: [&["--".into()], words].concat() })
    }

    pub fn line(&self) -> CommandLine<'_> {
        let (subcommand, arguments) = match &self.runner {
            Runner::Cargo(cargo) => (cargo.subcommand, &cargo.arguments.workload),
            Runner::Command(workload) => ("exec", &workload.arguments),
        };
        CommandLine { subcommand, rest: &self.rest, arguments }
    }

    /// A folder in the repository whose revisions it can build.
    pub fn folder(&self) -> &Path {
        match &self.runner {
            Runner::Cargo(cargo) => cargo.package_folder(),
            Runner::Command(_) => Path::new("."),
        }
    }

    pub fn run_alone(&self, plan: &mut Plan<'_>) -> Result<CollectedRuns> {
        let (program, scratch) = match &self.runner {
            Runner::Cargo(cargo) => {
                (Program::of_working_tree(cargo, plan.cachegrind.as_ref(), |_| ())?, cargo.folder.clone())
            }
            Runner::Command(workload) => (self.as_given(workload, plan)?, env::temp_dir()),
        };
        let new = plan.collector(&scratch).collect_program(&program)?;
        let new = self.finish(new, &program, plan)?;
        Ok(CollectedRuns { base: None, new, program, scratch, remarks: None, notes: Vec::new() })
    }

    fn as_given(&self, workload: &Workload, plan: &Plan<'_>) -> Result<Program> {
        let shipped = |cachegrind| {
            let rustc = Workload::new("rustc".into(), env::var_os("RUSTC").unwrap_or("rustc".into()));
            let as_given = Workload::new(workload.name.clone(), self.rest[1].clone());
            let measured = Workload { arguments: workload.arguments.clone(), ..as_given };
            let conditions = vec![format!("toolchain: {}", cargo::compiler(rustc)?)];
            Shipped::new(measured, workload, conditions, cachegrind, &env::current_dir()?)
        };
        let shipped = plan.cachegrind.clone().map(shipped).transpose()?;
        Ok(Program { workload: workload.clone(), shipped, builds: Vec::new() })
    }

    /// Runs a revision and the working tree. The base runs first, so that any files left behind are the working tree's.
    pub fn run_beside(
        &self,
        revision: &Revision,
        plan: &mut Plan<'_>,
        may_lack: MayLack,
        wants_remarks: bool,
    ) -> Result<CollectedRuns> {
        let Runner::Cargo(cargo) = &self.runner else { bail!("only `run` and `test` can build a revision") };
        let name = &revision.name;
        plan.policy.allows_empty_base = may_lack != MayLack::Nothing;
        let collector = plan.collector(&cargo.folder);
        let scratch = |prefix| wants_remarks.then(|| Scratch::new(&cargo.folder, prefix)).transpose();
        let remarks = Sides { base: scratch("remarks-base-")?, new: scratch("remarks-new-")? };
        let folders = remarks.as_ref().map(|folder| folder.as_ref().map(Scratch::path));
        let collect = |program: &Program, remarks| Collector { remarks, ..collector.clone() }.collect_program(program);
        let of_base = || format!("the base, {name}");
        let check_base = |base: Option<Dataset>| {
            ensure!(
                base.is_some() || may_lack != MayLack::Nothing,
                "{name} has no statistics, so your package may not have used stats-runtime yet, or may have been in another folder; \
                 choose a later base, or pass --allow-empty-base{}. To compare a program that has no statistics, pass \
                 --instructions",
                cargo.advice_on_features().map(|advice| format!(". Or the cause is that {advice}")).unwrap_or_default()
            );
            Ok(base)
        };
        let cachegrind = plan.cachegrind.clone();
        let cachegrind = cachegrind.as_ref();
        let earlier = match revision.program(cargo, cachegrind) {
            Err(_) if may_lack == MayLack::Program && !collect::is_interrupted() => None,
            built => built.with_context(of_base)?,
        };
        let build = |tree| match tree {
            Tree::Working => Program::of_working_tree(cargo, cachegrind, |cargo| cargo.announce("the working tree")),
            Tree::Copy => revision.working_tree_alike(cargo, cachegrind),
        };
        let new_side = || trees::build_new_side(revision, earlier.as_ref(), build);

        let (base, new, (tree, program)) = match &earlier {
            Some(earlier) if collector.each.repeat.is_some() => {
                let (tree, program) = new_side()?;
                let [base, new] =
                    collector.in_turns([(&earlier.workload, folders.base), (&program.workload, folders.new)])?;
                let base = collector.finish_program(earlier, base).with_context(of_base)?;
                (check_base(base)?, collector.finish_program(&program, new)?, (tree, program))
            }
            _ => {
                let base = match earlier.as_ref().map_or(Ok(None), |it| collect(it, folders.base)) {
                    Err(error) if error.is::<WorkloadFailed>() && may_lack == MayLack::Program => None,
                    base => base.with_context(of_base)?,
                };
                let base = check_base(base)?;
                let (tree, program) = new_side()?;
                (base, collect(&program, folders.new)?, (tree, program))
            }
        };
        let edited_input =
            earlier.as_ref().map(|it| revision.check_measured_files(it, &plan.inputs, cargo)).transpose()?;
        let new = self.finish(new, &program, plan)?;
        let scratch = cargo.folder.clone();
        let remarks = remarks.both();
        let Some(base) = base else {
            return Ok(CollectedRuns { base: None, new, program, scratch, remarks, notes: Vec::new() });
        };
        let mut sides = Sides { base, new };
        let again = plan.second_collector(&scratch);
        if let Some(earlier) = &earlier {
            trees::check_fixes(sides.as_ref(), earlier, &again)?;
        }
        trees::check_base_failures(sides.as_ref(), tree, &again, build)?;
        plan.inputs.note_unrun(&mut sides.base, &sides.new);
        let variation = plan.remeasure(earlier.as_ref(), (&scratch, &program), &mut sides)?;
        let notes = [edited_input.flatten(), revision.unversioned_packages(&program), variation];
        let notes = notes.into_iter().flatten().collect();
        Ok(CollectedRuns { base: Some(sides.base), new: sides.new, program, scratch, remarks, notes })
    }

    /// Checks that the new side has statistics, and has used no old cache. For `test`, also tells the plan which tests did not run.
    fn finish(&self, new: Option<Dataset>, program: &Program, plan: &mut Plan<'_>) -> Result<Dataset> {
        let cargo = if let Runner::Cargo(cargo) = &self.runner { Some(cargo) } else { None };
        check_untracked_files(program, &plan.inputs, cargo.map(|cargo| cargo.target_folder()))?;
        let mut new = Collector::require(new, &program.workload, || cargo?.advice_on_features())?;
        new.notes.roots = plan.inputs.roots.clone();
        if let Some(cargo) = cargo.filter(|cargo| cargo.subcommand == "test") {
            plan.inputs.tests = TestRun::find(cargo, &program.workload)?;
        }
        Ok(new)
    }
}

/// What the commits since the base, and the `message` of the next one, accept together.
pub fn accepted_since(base: &Revision, message: Option<&str>) -> Result<Vec<Acceptance>> {
    let ledger = base.ledger_until_now(message)?;
    for (line, why) in &ledger.void {
        let value = printable(&line.value);
        let place = &line.place;
        console::note(format_args!("`Stats-Accept: {value}` in {place} does not count, since {why}"));
    }
    if !ledger.in_force.is_empty() && base.is_cut_off() {
        console::warn(
            "this shallow clone cannot show whether a `Stats-Accept` line is for a change that the base already has; fetch the whole \
             history, as `fetch-depth: 0` does",
        );
    }
    accepted_in(&ledger).collect()
}

/// Where to write a `Stats-Accept` line. `has_message` says that `--accept-from` was given.
pub fn where_to_accept(base: &Revision, has_message: bool) -> &'static str {
    // Git sets this for the hooks of a commit.
    if env::var_os("GIT_INDEX_FILE").is_some() && !has_message {
        "the commit's message, and commit with --no-verify, since this hook cannot read it"
    } else if base.is_cut_off() {
        "the message of the branch's last commit, which is all that this shallow clone reads"
    } else {
        "a commit's message"
    }
}
