//! What happens to a run once it has been collected: it is shown or gated, and saved.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};

use super::Exit;
use super::gate::Gate;
use super::variation::Remeasuring;
use super::{check, show};
use crate::baseline::SaveTarget;
use crate::baseline::names::{self, Namesakes};
use crate::collect::each::Inputs;
use crate::collect::{Collector, Program, StdinReplay, arguments, each, instructions};
use crate::dataset::{Dataset, ReportCounts, printable};
use crate::gate::pairing::Sides;
use crate::gate::{self, Policy, Verdict};
use crate::input::files::is_within;
use crate::view::spell::counted;
use crate::view::summary::Remedy;
use crate::{console, input, render};

/// The longest command that we suggest in full. A longer one, as after a pattern that the shell has expanded, would
/// bury the verdict.
const LONGEST_COMMAND: usize = 200;

#[derive(clap::Args)]
#[group(id = "outcome")]
pub struct OutcomeOptions {
    /// Save the run as a baseline (NAME.toml), or as a whole record (NAME.json)
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    #[command(flatten)]
    pub each: each::EachOptions,
    #[command(flatten)]
    pub measuring: instructions::InstructionOptions,
    #[command(flatten)]
    pub input: input::ReadOptions,
    #[command(flatten)]
    show: show::ShowOptions,
    #[command(flatten)]
    pub check: check::CheckOptions,
}

impl OutcomeOptions {
    /// Finds mistakes in the flags and rules before the workload takes its time.
    pub fn plan(&self, Bases { file, has_revision }: Bases<'_>, line: CommandLine<'_>) -> Result<Plan<'_>> {
        let has_base = file.is_some() || has_revision;
        ensure!(
            has_base || self.save.is_some() || !self.check.asks_to_judge(),
            "the gate's flags need a base to judge by; add --against"
        );
        let format = self.show.format.for_page();
        ensure!(
            !has_base || format.is_some() && !self.show.unhit && !self.show.cover,
            "--against prints a verdict, as a table, markdown or html; \
             for another --format or for --unhit or --cover, add --save and give the file to `show` or `diff`"
        );
        let policy = Policy { skips_instructions: self.measuring.no_instructions, ..self.check.policy(&self.input)? };
        let mut target = self.save.as_deref().map(SaveTarget::open).transpose()?;
        if let Some(target) = &mut target {
            target.is_base = file.is_some_and(|file| is_within(target.path, file));
        }
        let mut base = file.map(|file| self.load_base(file, line)).transpose()?;
        if let Some(base) = base.as_ref().filter(|it| it.dataset.instructions_column().is_none())
            && self.measuring.instructions
            && !has_revision
        {
            bail!(
                "{} has no instructions. Use --against with a revision, or with a record that \
                 was saved with --instructions as NAME.json; or pass --no-instructions",
                base.file.display()
            );
        }
        let cachegrind = self.measuring.cachegrind()?;
        let baselines = target.iter().flat_map(|it| &it.saved).chain(base.iter().map(|it| &it.dataset));
        let mut inputs = self.each.inputs(line.arguments, baselines.into_iter().find(|it| it.coverage.is_baseline))?;
        if let Some(target) = &mut target {
            target.adopt_names(&inputs);
        }
        if let Some(base) = &mut base {
            names::adopt(&mut base.dataset, &inputs.roots);
            let is_in_run = |name: &str| inputs.paths.contains_key(name);
            if let Some(Namesakes { name, saved, ours }) = names::namesakes(&base.dataset, is_in_run, &inputs) {
                let (name, saved, ours) = (printable(name), saved.display(), ours.display());
                console::warn(format_args!("the base's `{name}` may be {saved}, and is compared with {ours}"));
            }
        }
        // With no inputs, a workload that runs more than once gets the same standard input each time.
        let runs_again = cachegrind.is_some() || has_revision;
        let has_others = self.check.workload.as_ref().is_some_and(|workload| workload.has_others);
        let stdin = StdinReplay::of_stdin().filter(|_| (runs_again || has_others) && inputs.is_empty());
        inputs.are_run_again = runs_again || self.each.repeat.is_some();
        Ok(Plan { options: self, policy, format: format.unwrap_or_default(), inputs, cachegrind, stdin, target, base })
    }

    fn load_base(&self, file: &Path, line: CommandLine<'_>) -> Result<SavedBase> {
        let workload =
            self.check.workload.as_ref().filter(|it| it.baseline.as_ref().is_some_and(|it| is_within(it, file)));
        let saving = |more: &[&str]| {
            if let Some(workload) = workload {
                return format!("run `{}`", workload.saving);
            }
            let ours = [self.input.words(), self.check.words()].concat().into_iter().map(OsString::from);
            let saving: Vec<_> = more.iter().map(OsString::from).chain(["--save".into(), file.into()]).collect();
            let ours = ours.chain(self.measuring.instructions.then(|| "--instructions".into()));
            let words = ours.chain(self.each.words()).chain(saving.clone()).chain(line.rest.iter().cloned());
            match format!("cargo stats {} {}", line.subcommand, arguments::quote(words)) {
                _ if !file.is_file() => "run the same command with --save and a file, and use that as the base".into(),
                command if command.len() <= LONGEST_COMMAND => command,
                _ => format!("run the same command with {} in place of --against", arguments::quote(saving)),
            }
        };
        match input::load(&[file.into()], &input::ReadOptions { by_file: None, ..self.input.clone() }) {
            Err(error) if error.to_string().contains(input::baseline::CONFLICT) => {
                bail!("{}: {}; to make it anew: {}", file.display(), input::baseline::CONFLICT, saving(&[]))
            }
            dataset => {
                Ok(SavedBase { file: file.into(), dataset: dataset?, saving: Remedy::step(file.is_file(), saving) })
            }
        }
    }
}

/// What a run is to be compared with.
#[derive(Clone, Copy, Default)]
pub struct Bases<'a> {
    pub file: Option<&'a Path>,
    pub has_revision: bool,
}

/// The command line without our own flags.
#[derive(Clone, Copy)]
pub struct CommandLine<'a> {
    pub subcommand: &'a str,
    pub rest: &'a [OsString],
    /// The workload's part of the rest.
    pub arguments: &'a [OsString],
}

/// The scratch folder and the program with which a run was collected.
type RunSource<'a> = (&'a Path, &'a Program);

pub struct SavedBase {
    file: PathBuf,
    pub dataset: Dataset,
    /// The step that replaces it with this run.
    saving: Remedy,
}

/// The flags of a run, checked and with their files read, before the workload starts.
pub struct Plan<'a> {
    options: &'a OutcomeOptions,
    pub policy: Policy,
    pub format: render::PageFormat,
    pub inputs: Inputs,
    pub cachegrind: Option<Arc<instructions::Cachegrind>>,
    stdin: Option<StdinReplay>,
    pub target: Option<SaveTarget<'a>>,
    pub base: Option<SavedBase>,
}

impl Plan<'_> {
    pub fn collector<'a>(&'a self, scratch: &'a Path) -> Collector<'a> {
        let stdin = self.stdin.clone();
        Collector { stdin, ..Collector::new(scratch, &self.options.input, &self.options.each, &self.inputs) }
    }

    /// As `collector`, with no warnings, for running some inputs once more.
    pub fn second_collector<'a>(&'a self, scratch: &'a Path) -> Collector<'a> {
        let options = &self.options.input;
        let each = &self.options.each;
        let inputs = &self.inputs;
        Collector { scratch, options, each, inputs, stdin: self.stdin.clone(), remarks: None }
    }

    /// Measures again the inputs whose instructions would fail. Returns a sentence if some of them varied.
    pub fn remeasure(
        &self,
        base: Option<&Program>,
        (scratch, new): RunSource<'_>,
        sides: &mut Sides<Dataset>,
    ) -> Result<Option<String>> {
        let Some(new) = &new.shipped else { return Ok(None) };
        let base = base.and_then(|base| base.shipped.as_ref());
        let collector = &self.second_collector(scratch);
        let selection = self.options.show.selection.case.as_ref();
        Remeasuring { policy: &self.policy, selection, collector, base, new }.settle(sides)
    }

    /// Gates a run if the base is a file, and otherwise shows it.
    pub fn finish(mut self, new: Dataset, source: RunSource<'_>) -> Result<Exit> {
        if let Some(base) = self.base.take() {
            return self.gate_on_file(base, new, source);
        }
        let is_saved = self.save(&new)?;
        input::warn_of_guesses(&new, &self.options.input);
        let failed = new.cases.iter().filter(|case| case.failure.is_some()).count();
        show::present(new, &self.options.show, &Default::default())?;
        ensure!(failed == 0, "{} failed, so the totals lack some work", counted(failed, "input", "inputs"));
        ensure!(is_saved, "the run was not saved under the name that --save gives");
        Ok(Exit::Success)
    }

    /// The gate, with nothing to say of the sides yet.
    pub fn gate<'a>(&'a self, remedy: &'a Remedy, (scratch, program): RunSource<'a>) -> Gate<'a> {
        let filter = self.options.show.filter.as_ref();
        let selection = self.options.show.selection.case.as_ref();
        let again = self.options.each.repeat.is_none().then(|| (self.second_collector(scratch), &program.workload));
        Gate {
            selection,
            filter,
            again,
            is_full: self.options.check.full,
            ..Gate::new(&self.policy, remedy, self.format)
        }
    }

    /// The two sides, how to accept what fails between them, and notes on the tests that one lacks.
    pub fn beside_file(&self, base: SavedBase, new: Dataset) -> Result<(Sides<Dataset>, Remedy, Vec<String>)> {
        let mut sides = Sides { base: base.dataset, new };
        self.inputs.note_unrun(&mut sides.base, &sides.new);
        if self.options.check.workload.as_ref().is_some_and(|workload| workload.is_whole) {
            return Ok((sides, base.saving, Vec::new()));
        }
        let unselected = self.leave_out_unselected_tests(&mut sides)?;
        let remedy = match sides.base.inputs().filter(|input| self.inputs.leaves_out(input.name())).count() {
            0 => base.saving,
            unselected => Remedy::WholeCorpus(unselected),
        };
        let notes = unselected.into_iter().chain(self.hint_on_missing_tests(&sides)).collect();
        Ok((sides, remedy, notes))
    }

    fn gate_on_file(&self, base: SavedBase, new: Dataset, source: RunSource<'_>) -> Result<Exit> {
        let file = base.file.clone();
        let is_saved_over_base = self.target.as_ref().is_some_and(|target| target.is_base);
        if !is_saved_over_base {
            self.save(&new)?;
        }
        let to_save = is_saved_over_base.then(|| new.clone());
        let (mut sides, mut remedy, mut notes) = self.beside_file(base, new)?;
        notes.extend(self.remeasure(None, source, &mut sides)?);
        if let Remedy::Step { is_base_kept, .. } = &mut remedy {
            *is_base_kept &= !is_saved_over_base;
        }
        let gate = Gate { notes, ..self.gate(&remedy, source) };
        let Some(to_save) = to_save else { return gate.run(sides) };
        // Saving after a failure would let a second try pass, and saving small losses would let them add up.
        let assessment = gate::judge(gate.policy, sides.as_mut(), gate.selection)?;
        let exit = gate.present(&assessment);
        if matches!(assessment.verdict, Verdict::Passed(_)) {
            if gate.selection.is_some() {
                console::note(format_args!(
                    "{} is kept as it was, since --case judges only a part of it",
                    file.display()
                ));
            } else if assessment.judgements.iter().any(|judgement| judgement.has_slipped) {
                console::note(format_args!(
                    "{} is kept as it was, so that losses within the tolerance cannot add up; to replace it, --save without --against",
                    file.display()
                ));
            } else {
                self.save(&to_save)?;
            }
        }
        exit
    }

    /// A filter on the command line narrows the base too. Returns a sentence that says so, if it did.
    fn leave_out_unselected_tests(&self, Sides { base, new }: &mut Sides<Dataset>) -> Result<Option<String>> {
        let is_unselected = |name: &str| self.inputs.tests.is_unselected(name);
        let count = base.split_off(is_unselected).inputs().count();
        if count == 0 {
            return Ok(None);
        }
        new.split_off(is_unselected);
        // These counts included the tests that are left out. Each test's own reports are still compared.
        base.notes.reports = ReportCounts::default();
        new.notes.reports = ReportCounts::default();
        ensure!(base.inputs().next().is_some(), "nothing to judge: the base has none of the tests that were selected");
        // Only the tests that were left out may link the crate that declares a statistic.
        base.retain(|total| !total.never_fired() || new.column_of(total).is_some());
        Ok(Some(format!("Not judged, as they were not selected: {} of the base.", counted(count, "test", "tests"))))
    }

    /// A test may be missing only because the base was saved with other flags.
    fn hint_on_missing_tests(&self, Sides { base, new }: &Sides<Dataset>) -> Option<String> {
        let tests = &self.inputs.tests;
        let build = &base.notes.provenance.build;
        let mut missing =
            base.inputs().filter(|it| tests.build.is_some() && new.outermost(it.name()).is_none()).peekable();
        missing.peek()?;
        match build.as_ref().filter(|_| *build != tests.build) {
            Some(build) => Some(format!(
                "The base's tests were built in another way, and some may exist only in that build: {build}."
            )),
            None => missing.any(|test| !tests.lacks(test.name())).then(|| {
                "Some tests of the base did not run. If it was saved with --include-ignored, give that here too.".into()
            }),
        }
    }

    /// False if the run was saved beside the file.
    pub fn save(&self, new: &Dataset) -> Result<bool> {
        let Some(target) = &self.target else { return Ok(true) };
        // A filter may have run some of a package's doctests, which must not stand for all of them.
        let is_unselected = |name: &str| self.inputs.tests.is_unselected(name);
        let mut selected = Cow::Borrowed(new);
        if new.inputs().any(|input| is_unselected(input.name())) {
            selected.to_mut().split_off(is_unselected);
        }
        target.save(&selected, &self.policy, &self.inputs)
    }
}
