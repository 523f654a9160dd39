//! Refuses a base whose measured runs did not do its own work, because of a file that they used.
//!
//! Both sides run in the user's folder, so that they have the same inputs. But the base may find a part of the change
//! there, or look in its own folder for a file that no checkout has.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::git::Repository;
use super::{Revision, check_untracked_files};
use crate::collect::Program;
use crate::collect::cargo::Cargo;
use crate::collect::each::Inputs;
use crate::collect::instructions::{InputPaths, SeenFiles, Shipped};
use crate::input::files::{absolute, identity, through_links};

/// The files that the base's measured runs have used, and what is needed to judge them.
struct FileCheck<'a> {
    repository: &'a Repository,
    /// The base's own copy of the repository.
    checkout: &'a Path,
    shipped: &'a Shipped,
    seen: &'a SeenFiles,
    /// The user's target folder.
    target: &'a Path,
    inputs: InputPaths<'a>,
}

impl FileCheck<'_> {
    /// Where the base has a file of the working tree, or would have it. `None` for what no revision can have.
    fn in_base(&self, file: &Path) -> Option<PathBuf> {
        let relative = file.strip_prefix(&self.repository.root).ok()?;
        let is_ours = file.starts_with(self.target.join("stats")) || relative.iter().any(|part| part == ".git");
        (!is_ours).then(|| self.checkout.join(relative))
    }

    /// Whether a file is in the target folder, but is not from one of our builds.
    fn is_users_product(&self, file: &Path) -> bool {
        file.starts_with(self.target) && !file.starts_with(self.target.join("stats"))
    }

    /// What the runs have seen at `path` that the base does not have there. They asked for it as `sought`, which may be a
    /// link to it. The files themselves are compared, since Git can be told to overlook a change.
    fn differences_at(&self, path: &Path, sought: &Path) -> Vec<PathBuf> {
        let Some(theirs) = self.in_base(path) else { return Vec::new() };
        let is_read = self.seen.used.read.contains(sought);
        if is_read && path.is_dir() && theirs.is_dir() {
            let [ours, theirs] = [path, &theirs].map(names_in);
            let entries = ours.symmetric_difference(&theirs).map(|name| path.join(name));
            return entries.filter(|entry| entry != self.target && self.was_there_before(entry)).collect();
        }
        let size = |file: &Path| file.metadata().map(|it| it.len()).ok();
        let is_edited = || !self.repository.stores_alike(path, &theirs);
        let differs = match (path.symlink_metadata().is_ok(), theirs.symlink_metadata().is_ok()) {
            (true, true) if !path.is_file() => false,
            (true, true) if is_executable(path) != is_executable(&theirs) => true,
            (true, true) if is_read => fs::read(path).ok() != fs::read(&theirs).ok() && is_edited(),
            // A program that asks about a file learns its size.
            (true, true) => self.seen.found.contains(sought) && size(path) != size(&theirs) && is_edited(),
            (true, false) => self.seen.found.contains(sought) || is_read && self.shipped.may_read(path),
            (false, in_base) => in_base,
        };
        differs.then(|| path.into()).into_iter().collect()
    }

    /// False for an output of the runs.
    fn was_there_before(&self, path: &Path) -> bool {
        path.metadata().and_then(|it| it.modified()).map_or(true, |changed| changed < self.shipped.built)
    }

    /// Returns the shared files that the change has touched.
    fn check_changed(&self) -> Result<Vec<PathBuf>> {
        let is_lacking = |path: &Path| self.in_base(path).is_some_and(|theirs| !theirs.exists());
        // A corpus that the base lacks altogether is only input, and so is whatever its files refer to.
        let new_corpus: Vec<_> = self.inputs.corpus.iter().filter(|folder| is_lacking(folder)).collect();
        // Without `--each`, an argument could name a part of the program, such as its rules. So we take the named file or
        // folder for an input only if the base lacks it altogether.
        let is_new_argument = |path: &Path| self.inputs.paths.contains(path) && is_lacking(path);
        let is_only_input = |path: &Path| {
            self.inputs.has(path) && (self.inputs.has_each || path.ancestors().any(is_new_argument))
                || new_corpus.iter().any(|it| path.starts_with(it))
        };
        let mut changed = BTreeSet::new();
        for sought in self.seen.used.sought.iter().filter(|path| !is_only_input(path)) {
            let real = dunce::canonicalize(sought).ok().filter(|real| real != sought);
            changed.extend([sought].into_iter().chain(&real).flat_map(|path| self.differences_at(path, sought)));
        }
        changed.retain(|path| !is_only_input(path));
        if !changed.is_empty() {
            let ignored = self.repository.ignored()?;
            changed.retain(|path| !ignored.has(path));
        }
        let (shared, others): (Vec<_>, Vec<_>) = changed.into_iter().partition(|file| self.shipped.may_read(file));
        let Some(file) = others.first() else { return Ok(shared) };
        bail!(
            "{}: the change has edited, added or removed this, and the base sees that too, so what that costs would go unseen. \
             If it is an input, name it with --may-read. If it is a cache, delete it and turn the cache off. If it is a part of \
             the program, first merge a separate change in which the program finds it through CARGO_MANIFEST_DIR",
            file.display()
        )
    }

    /// The base's own folder has no files that Git ignores. A run may have asked for one by name, or by listing a folder.
    fn check_lacking(&self) -> Result<()> {
        let checkout = identity(self.checkout);
        let mut lacking = BTreeSet::new();
        for sought in &self.seen.used.sought {
            let theirs = through_links(sought);
            let Ok(ours) = theirs.strip_prefix(&checkout).map(|path| self.repository.root.join(path)) else { continue };
            if !theirs.exists() {
                lacking.insert(ours);
            } else if self.seen.used.read.contains(sought) {
                lacking.extend(names_in(&ours).difference(&names_in(&theirs)).map(|name| ours.join(name)));
            }
        }
        lacking.retain(|file| file.exists() && file != self.target && !self.shipped.may_read(file));
        let Some(file) = self.repository.first_ignored(lacking)? else { return Ok(()) };
        bail!(
            "{}: the base looks for this file in its own folder, which has no files that Git ignores. Open it by a path that \
             is relative to the working directory, and name it with --may-read. If it changes no work, --may-read is enough",
            file.display()
        )
    }

    /// A path such as `current_exe()/../rules` finds a file in the user's normal build, but not in ours, which is in another
    /// folder. Both sides would then skip the work that needs the file.
    fn check_beside_program(&self) -> Result<()> {
        let Some(products) = self.shipped.products.as_deref().map(identity) else { return Ok(()) };
        let (target, sought) = (identity(self.target), &self.seen.used.sought);
        let missed = sought.iter().filter(|path| path.starts_with(&target) && !path.exists());
        let mut usual = missed.filter_map(|path| Some(absolute(&target, pathdiff::diff_paths(path, &products)?)));
        let is_hidden = |file: &PathBuf| file.exists() && !sought.contains(file) && !self.shipped.may_read(file);
        let Some(file) = usual.find(is_hidden) else { return Ok(()) };
        bail!(
            "{}: the program looks for this near its own executable, and cannot find it in the folder that it is measured in. \
             Build each side yourself, and compare them with `exec --instructions`. If it changes no work, name it with \
             --may-read",
            file.display()
        )
    }

    fn check_code(&self) -> Result<()> {
        let mut code = self.seen.used.sought.iter().filter(|file| self.seen.used.is_code(file));
        let is_shared = |file: &Path| self.inputs.has(file) || self.shipped.may_read(file);
        let Some(file) = code.find(|file| self.is_users_product(file) && !is_shared(file)) else { return Ok(()) };
        bail!(
            "{}: the base runs this code, which was not built from the base. Build each side yourself, and compare them with \
             `exec --instructions`. Or name it with --may-read, if both sides should share it",
            file.display()
        )
    }
}

/// Empty for anything but a folder.
fn names_in(folder: &Path) -> BTreeSet<OsString> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name()).collect()
}

#[cfg(unix)]
fn is_executable(file: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    file.metadata().is_ok_and(|it| it.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_executable(_file: &Path) -> bool {
    false
}

impl Revision {
    /// `base` is this revision's program, which has been run on `inputs`. `cargo` is for the working tree. Returns a
    /// sentence for the reviewer, if the change has touched a file that both sides may read.
    pub fn check_measured_files(&self, base: &Program, inputs: &Inputs, cargo: &Cargo) -> Result<Option<String>> {
        let checkout = base.builds.last().and_then(|built| built.checkout.as_ref());
        let Some((shipped, checkout)) = base.shipped.as_ref().zip(checkout) else { return Ok(None) };
        let seen = shipped.seen();
        let check = FileCheck {
            repository: &self.repository,
            checkout,
            shipped,
            seen: &seen,
            target: cargo.target_folder(),
            inputs: shipped.input_paths(inputs, &seen.used)?,
        };
        check.check_code()?;
        let shared = check.check_changed()?;
        check.check_lacking()?;
        check.check_beside_program()?;
        drop(seen);
        check_untracked_files(base, inputs, Some(cargo.target_folder()))?;
        Ok(shared.first().map(|file| {
            let file = file.strip_prefix(&self.repository.root).unwrap_or(file).display();
            format!("Both sides use the changed {file}, so what that change costs is not measured.")
        }))
    }

    /// A file that Git ignores, which the working tree's build has read and the base's could not.
    pub fn ignored_source(&self, base: &Program, new: &Program) -> Result<Option<PathBuf>> {
        let root = &self.repository.root;
        let Some((checkout, built)) = base.builds.last().and_then(|it| it.checkout.as_ref()).zip(new.builds.last())
        else {
            return Ok(None);
        };
        let sources = new.builds.iter().flat_map(|built| &built.units).flat_map(|unit| &unit.inputs);
        let sources =
            sources.map(|file| absolute(root, file)).filter(|it| !it.starts_with(built.cargo.target_folder()));
        let is_lacking = |file: &PathBuf| file.strip_prefix(root).is_ok_and(|file| !checkout.join(file).exists());
        self.repository.first_ignored(sources.filter(is_lacking).collect())
    }
}
