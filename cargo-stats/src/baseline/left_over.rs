//! Decides what a save does with the inputs that the saved file has and the run lacks. It keeps each one, unless that
//! is known to be gone or the user says to drop it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::names::{Namesakes, namesakes, relative_to, slashed};
use crate::collect::each::{Inputs, has_input};
use crate::dataset::{Case, Dataset, Provenance, file_of, is_row, is_summary, printable};
use crate::gate::Policy;
use crate::input::files::{home_of, identity};

/// One save of a run over a file.
pub struct Overwrite<'a> {
    pub path: &'a Path,
    /// What the file has now.
    pub saved: &'a Dataset,
    pub run: &'a Dataset,
    pub inputs: &'a Inputs,
}

#[derive(Default)]
pub struct LeftOver<'a> {
    pub kept: Vec<&'a Case>,
    /// The kept inputs that may be gone, since nothing shows whether they still exist.
    pub unsure: Vec<&'a Case>,
    pub dropped: Vec<&'a Case>,
}

#[derive(PartialEq)]
enum Existence {
    Exists,
    Gone,
    Unknown,
}

impl<'a> Overwrite<'a> {
    /// Sorts the saved inputs that the run lacks. `--accept '*'` drops those that may be gone. `--accept '*@NAME'`
    /// drops that one even if it still exists.
    pub fn left_over(&self, policy: &Policy) -> LeftOver<'a> {
        let lines = policy.accepted.iter().filter(|line| line.key.is_none());
        let named: BTreeSet<_> = lines.filter_map(|line| line.case.as_deref()).collect();
        let mut left_over = LeftOver::default();
        let folders = &self.saved.notes.roots;
        let are_all_there = !folders.is_empty() && folders.iter().all(|folder| is_checked_out(folder));
        for input in self.saved.inputs() {
            let name = input.name();
            if self.run.outermost(name).is_some() {
                continue;
            }
            match self.existence(input, are_all_there) {
                _ if named.contains(name) || named.contains(file_of(name)) => left_over.dropped.push(input),
                Existence::Exists => left_over.kept.push(input),
                Existence::Unknown if !policy.accepts_any_input() => {
                    left_over.kept.push(input);
                    left_over.unsure.push(input);
                }
                Existence::Unknown | Existence::Gone => left_over.dropped.push(input),
            }
        }
        left_over
    }

    fn existence(&self, input: &Case, are_all_there: bool) -> Existence {
        let folders = &self.saved.notes.roots;
        let name = input.name();
        let tests = &self.inputs.tests;
        let file = file_of(name);
        let is_file =
            self.inputs.paths.contains_key(file) || self.inputs.roots.iter().any(|root| has_input(root, file));
        let is_row_of_this_run = is_row(name) && is_file && self.run.outermost(file).is_some();
        let its_folder = Path::new(file).parent().unwrap_or(Path::new(""));
        let has_its_folder = |corpus: &PathBuf| is_checked_out(&corpus.join(its_folder));
        if is_row_of_this_run {
            Existence::Gone
        } else if self.inputs.leaves_out(name) {
            Existence::Exists
        } else if input.input.is_some_and(|input| input.is_test) {
            let is_same_build = tests.build.is_some() && tests.build == self.saved.notes.provenance.build;
            if is_same_build && tests.lacks(name) { Existence::Gone } else { Existence::Unknown }
        } else if folders.iter().any(|folder| has_input(folder, name)) {
            Existence::Exists
        } else if are_all_there && folders.iter().any(has_its_folder) {
            Existence::Gone
        } else {
            Existence::Unknown
        }
    }

    /// Refuses to drop the work that the file has outside its inputs, unless `--accept '*'` says that it is gone.
    pub fn check_whole_runs(&self, policy: &Policy) -> Result<()> {
        ensure!(
            !self.run.lacks_whole_runs_of(self.saved) || policy.accepts_any_input(),
            "{} was not saved: it has a run without --each that this one lacks. Save all the shards at once, or pass --accept '*' to drop it",
            self.path.display()
        );
        Ok(())
    }

    /// Refuses to drop the inputs of an empty folder. Git removes a folder with its last file, so this one is probably a
    /// submodule that was not fetched.
    pub fn check_folders(&self, dropped: &[&Case]) -> Result<()> {
        let files =
            dropped.iter().flat_map(|input| self.saved.notes.roots.iter().map(|root| root.join(file_of(input.name()))));
        let nearest =
            files.filter_map(|file| file.ancestors().skip(1).find(|folder| folder.is_dir()).map(Path::to_owned));
        match nearest.collect::<BTreeSet<_>>().into_iter().find(|folder| !is_checked_out(folder)) {
            None => Ok(()),
            Some(folder) => bail!(
                "{} was not saved: it has inputs in {}, which is empty. Check those out, or remove the folder if they are gone",
                self.path.display(),
                folder.display()
            ),
        }
    }

    /// Refuses to replace an input with a different file of the same name, such as `old/a.js` with `new/a.js`.
    pub fn check_names(&self) -> Result<()> {
        let ours: BTreeSet<_> = self.inputs.roots.iter().map(|root| identity(root)).collect();
        let other = self.saved.notes.roots.iter().map(|root| identity(root)).find(|root| !ours.contains(root));
        let replaces = self.run.inputs().any(|input| self.saved.outermost(input.name()).is_some());
        if let Some(other) = other.filter(|_| replaces && ours.iter().any(|root| !root.exists())) {
            bail!(
                "{}: it has inputs from {}, and without the corpus nothing shows that this run's are the same files. Save all the \
                 shards at once, or where the corpus is checked out",
                self.path.display(),
                other.display()
            );
        }
        let is_in_run = |name: &str| self.run.outermost(name).is_some();
        let Some(Namesakes { name, saved, ours }) = namesakes(self.saved, is_in_run, self.inputs) else {
            return Ok(());
        };
        bail!(
            "{}: its input `{}` is {}, and saving would replace it with {}; give --each a folder that is above both, or delete the baseline first",
            self.path.display(),
            printable(name),
            saved.display(),
            ours.display()
        )
    }

    /// Refuses to keep inputs whose work may also be in the run, outside any input or under another name. It would then
    /// be counted twice.
    pub fn check_overlap(&self, kept: &[&Case]) -> Result<()> {
        let path = self.path.display();
        let has_unnamed_work = self.run.processes_outside_inputs() > 0 && self.saved.processes_outside_inputs() == 0;
        ensure!(
            self.run.inputs().next().is_some() && !has_unnamed_work,
            "{path} has counts for each input, but this run has counts outside any input, so work could count twice. Give the --each or --by-file that the baseline was saved with, or delete the baseline first"
        );
        if let Some(row) = self.run.inputs().find(|it| is_summary(it) && !is_row(it.name())) {
            bail!(
                "{path}: the row `{}` is the sum of only this run's inputs. Save all the inputs at once, or leave that row out",
                printable(row.name())
            );
        }
        // Catch a run that calls `a.js` what the baseline calls `corpus/a.js`. With `--each` that cannot happen, since
        // the files show which folder their names start from.
        let mut matches = BTreeMap::<&str, usize>::new();
        let may_be_files = self.inputs.is_empty() && self.inputs.tests.build.is_none();
        for name in kept.iter().map(|input| input.name()).filter(|_| may_be_files) {
            for (slash, _) in name.match_indices('/').filter(|(at, _)| self.run.outermost(&name[at + 1..]).is_some()) {
                *matches.entry(&name[..slash]).or_default() += 1;
            }
        }
        match matches.into_iter().find(|(_, count)| 2 * count > self.run.inputs().count()) {
            None => Ok(()),
            Some((folder, _)) => bail!(
                "{path}: this run's inputs look like the saved ones under `{}/`. Give the same folder as when you saved them, or save the whole corpus",
                printable(folder)
            ),
        }
    }

    /// Where the inputs came from, for the baseline's header. A field is left empty unless it holds for every input.
    pub fn provenance(&self, kept: &[&Case]) -> Provenance {
        Provenance { folders: self.folders(kept), build: self.build(kept) }
    }

    fn folders(&self, kept: &[&Case]) -> BTreeSet<String> {
        let home = home_of(self.path);
        let relative = |root: &PathBuf| relative_to(root, &home);
        // An earlier folder is listed as it was, since it may not be on this machine.
        let as_listed = |root: &PathBuf| root.strip_prefix(&home).map_or_else(|_| relative(root), slashed);
        let earlier: BTreeSet<_> = self.saved.notes.roots.iter().filter_map(as_listed).collect();
        let mut folders: BTreeSet<_> = self.inputs.roots.iter().filter_map(relative).chain(earlier.clone()).collect();
        let mut in_use = BTreeSet::new();
        let mut has_strays = false;
        for input in self.run.inputs().chain(kept.iter().copied()).filter(|_| !folders.is_empty()) {
            match folders.iter().find(|folder| has_input(&home.join(folder), input.name())) {
                Some(folder) => _ = in_use.insert(folder.clone()),
                // It came from one of the earlier folders, which this machine lacks.
                None if !earlier.is_empty() && self.saved.outermost(input.name()).is_some() => has_strays = true,
                None => return BTreeSet::new(),
            }
        }
        folders.retain(|folder| in_use.contains(folder) || has_strays && earlier.contains(folder));
        folders
    }

    fn build(&self, kept: &[&Case]) -> Option<String> {
        let earlier = &self.saved.notes.provenance.build;
        let ours = &self.inputs.tests.build;
        if earlier.is_some() && self.run.inputs().all(|input| self.saved.outermost(input.name()).is_some()) {
            earlier.clone()
        } else {
            ours.clone().filter(|_| earlier == ours || kept.iter().all(|input| self.inputs.leaves_out(input.name())))
        }
    }
}

/// A folder that is missing or empty may be a submodule that was not fetched, or be outside a sparse checkout.
fn is_checked_out(folder: &Path) -> bool {
    folder.read_dir().is_ok_and(|mut entries| entries.next().is_some())
}
