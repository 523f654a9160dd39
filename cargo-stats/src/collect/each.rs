//! `--each`: the inputs of a workload, and how each run of it must end.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::pattern::matching;
use super::spelling::Speller;
use super::test_inputs::TestRun;
use crate::dataset::{Case, Dataset, MOST_RUNS, composed, file_of, printable};
use crate::input::files::FoundFile;
use crate::input::text;

pub const HEADING: &str = "Running";
const PLACEHOLDER: &str = "{}";

#[derive(clap::Args, Clone, Default)]
#[group(id = "inputs")]
pub struct EachOptions {
    /// Run once for each file, replacing {} in the arguments with the file's path; end GLOB with / to match folders (may be repeated)
    #[arg(long, value_name = "GLOB|FOLDER", help_heading = HEADING)]
    pub each: Vec<String>,
    /// Run only the --each inputs that this CSV file lists; --cover writes such a file
    #[arg(long, value_name = "FILE", requires = "each", help_heading = HEADING)]
    pick: Option<PathBuf>,
    /// How many to run at once [default: one for each core]
    #[arg(long, value_name = "N", requires = "each", help_heading = HEADING)]
    pub parallel: Option<NonZero<usize>>,
    /// Run each input this many times, to judge what varies, such as time
    #[arg(long, value_name = "N", requires = "each", value_parser = runs, help_heading = HEADING)]
    pub repeat: Option<usize>,
    #[command(flatten)]
    pub ending: Ending,
}

/// How a run must end.
#[derive(clap::Args, Clone, Default)]
pub struct Ending {
    /// End a run that takes longer, and count it as failed
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = HEADING)]
    pub timeout: Option<Duration>,
    /// The exit codes that mean success, such as a solver's 10,20 [default: 0]
    #[arg(long, value_name = "CODES", value_delimiter = ',', help_heading = HEADING)]
    ok_exit: Vec<i32>,
}

impl Ending {
    /// How a run failed, if it did. It has no status if it was ended at the limit.
    pub fn failure(&self, status: Option<ExitStatus>) -> Option<String> {
        let is_ok = |code| if self.ok_exit.is_empty() { code == 0 } else { self.ok_exit.contains(&code) };
        match status {
            // In the same words on Windows, since a baseline may come from another system.
            Some(status) => match status.code() {
                Some(code) => (!is_ok(code)).then(|| format!("exit status: {code}")),
                None => Some(status.to_string()),
            },
            None => Some(format!("timed out after {} s", self.timeout.unwrap_or_default().as_secs_f64())),
        }
    }
}

fn runs(text: &str) -> Result<usize, String> {
    let runs = text.parse().ok().filter(|runs| (2..=MOST_RUNS).contains(runs));
    runs.ok_or_else(|| format!("expected a number of runs from 2 to {MOST_RUNS}"))
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0, such as 30 or 0.5")
}

#[derive(Default)]
pub struct Inputs {
    /// By the name of their case.
    pub paths: BTreeMap<String, PathBuf>,
    /// The folders that the names start from.
    pub roots: BTreeSet<PathBuf>,
    pub tests: TestRun,
    /// Each is run more than once, so no run may change it.
    pub are_run_again: bool,
    /// The run may have been merged from shards, and nothing says how many there should be.
    pub may_lack_a_shard: bool,
}

impl Inputs {
    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Notes which of a base's inputs the new side lacks although they may still exist.
    pub fn note_unrun(&self, base: &mut Dataset, new: &Dataset) {
        let lacking = base.inputs().map(Case::name).filter(|name| new.outermost(name).is_none());
        // Only the corpus could show that an input has been renamed, and is not just in a shard that is missing.
        let has_corpus = !self.roots.is_empty() && self.roots.iter().all(|root| root.exists());
        let is_unknown = self.may_lack_a_shard && !has_corpus;
        let unrun = lacking.filter(|name| is_unknown || self.leaves_out(name) || self.tests.is_skipped(name));
        base.notes.unrun_inputs = unrun.map(Into::into).collect();
    }

    /// Whether the corpus has an input of this name that was not selected.
    pub fn leaves_out(&self, name: &str) -> bool {
        self.tests.is_unselected(name)
            || !self.paths.contains_key(file_of(name)) && self.roots.iter().any(|root| has_input(root, name))
    }
}

/// A link counts even if its target is missing, as on a machine that has not fetched the data.
pub fn has_input(folder: &Path, input: &str) -> bool {
    [input, file_of(input)].iter().any(|name| folder.join(name).symlink_metadata().is_ok())
}

impl EachOptions {
    /// Finds and names the inputs. There are none without `--each`. `arguments` are the workload's.
    ///
    /// A part of a corpus gets the names that it has in `baseline`. If that has `js/a.js`, then `--each corpus/js`
    /// names the file `js/a.js` too. The names start from the folder under which most of the baseline's inputs exist.
    pub fn inputs(&self, arguments: &[OsString], baseline: Option<&Dataset>) -> Result<Inputs> {
        let has_place = arguments.iter().any(|argument| argument.to_string_lossy().contains(PLACEHOLDER));
        ensure!(
            self.each.is_empty() || has_place,
            "--each needs {{}} among the arguments after `--`, to stand for each file"
        );
        let mut inputs = Inputs { are_run_again: true, ..Inputs::default() };
        let mut scores = BTreeMap::<PathBuf, usize>::new();
        let known = || baseline.into_iter().flat_map(Dataset::inputs);
        let mut score = |root: &Path| {
            *scores.entry(root.into()).or_insert_with(|| known().filter(|it| root.join(it.name()).exists()).count())
        };
        for pattern in &self.each {
            let mut speller = Speller::new()?;
            let found = matching(pattern).with_context(|| format!("--each {pattern}"))?;
            ensure!(
                !found.is_empty(),
                "--each {pattern}: no file matches; name a folder, or a pattern in quotes such as 'corpus/*.ir', or 'corpus/*/' for folders"
            );
            let roots: Vec<_> = found[0].path.ancestors().skip(found[0].depth.max(1)).enumerate().collect();
            let best = roots.into_iter().rev().max_by_key(|(_, root)| score(root));
            let (above, root) = best.unwrap_or((0, Path::new("")));
            inputs.roots.insert(root.into());
            for found in found.into_iter().map(|it| FoundFile { depth: it.depth.max(1) + above, ..it }) {
                let path = speller.input(&found.path);
                if let Some(other) = inputs.paths.insert(found.case_name(), path.clone()).filter(|other| *other != path)
                {
                    let name = found.case_name();
                    let other = other.display();
                    let path = path.display();
                    bail!(
                        "{other} and {path} would both be named `{name}`; give --each one folder or pattern that covers both, and choose with --pick"
                    );
                }
            }
        }
        if let Some(file) = &self.pick {
            inputs.paths = picked(file, inputs.paths).with_context(|| format!("--pick {}", file.display()))?;
        }
        Ok(inputs)
    }

    /// The flags, to be typed again.
    pub fn words(&self) -> Vec<OsString> {
        let each = self.each.iter().map(|pattern| format!("--each={pattern}"));
        let timeout = self.ending.timeout.map(|limit| format!("--timeout={}", limit.as_secs_f64()));
        each.chain(self.pick.as_ref().map(|file| format!("--pick={}", file.display())))
            .chain(self.parallel.map(|count| format!("--parallel={count}")))
            .chain(self.repeat.map(|runs| format!("--repeat={runs}")))
            .chain(timeout)
            .chain(self.ending.ok_exit.iter().map(|code| format!("--ok-exit={code}")))
            .map(Into::into)
            .collect()
    }
}

fn picked(file: &Path, all: BTreeMap<String, PathBuf>) -> Result<BTreeMap<String, PathBuf>> {
    let mut reader = csv::Reader::from_reader(text::open(file)?);
    let column = reader.headers()?.iter().position(|heading| heading == "case").context("it has no column `case`")?;
    // Our CSV escapes control characters, and puts an apostrophe before what a spreadsheet would run.
    let mut spellings = BTreeMap::<_, Vec<_>>::new();
    for input in &all {
        spellings.entry(printable(input.0).trim_start_matches('\'').to_owned()).or_default().push(input);
    }
    let mut picked = BTreeMap::new();
    for row in reader.records() {
        let name = printable(&composed(&row?[column])).into_owned();
        let bare = name.trim_start_matches('\'');
        let found = spellings.get(bare).or_else(|| spellings.get(file_of(bare)));
        let found =
            found.with_context(|| format!("`{name}` is not among the inputs; write the list again with --cover"))?;
        picked.extend(found.iter().map(|(name, path)| ((*name).clone(), (*path).clone())));
    }
    ensure!(!picked.is_empty(), "it names no input");
    Ok(picked)
}

pub fn substitute(arguments: &mut [OsString], input: &Path) {
    for argument in arguments {
        if let Some(text) = argument.to_str().filter(|text| text.contains(PLACEHOLDER)) {
            *argument = text.split(PLACEHOLDER).map(OsString::from).collect::<Vec<_>>().join(input.as_os_str());
        }
    }
}
