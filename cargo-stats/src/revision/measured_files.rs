//! Refuses a base whose measured runs did not do its own work, because of a file that they used.
//!
//! Both sides run in the user's folder, so that they have the same inputs. But the base may find a part of the change
//! there, or look in its own folder for a file that no checkout has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Revision;
use super::git::Repository;
use crate::collect::Program;
use crate::collect::cargo::Cargo;
use crate::collect::each::Inputs;
use crate::collect::instructions::{SeenFiles, Shipped};
use crate::input::files::absolute;

/// What a change has done to the working tree's files, by their absolute paths.
struct Changes {
    /// Files, links and submodules.
    all: BTreeSet<PathBuf>,
    added_or_removed: BTreeSet<PathBuf>,
}

impl Changes {
    fn new([edited, added_or_removed]: [Vec<PathBuf>; 2]) -> Self {
        Self {
            all: edited.into_iter().chain(added_or_removed.clone()).collect(),
            added_or_removed: added_or_removed.into_iter().collect(),
        }
    }

    /// The parts of the change that a program has seen, if it asked about this path or read it. `was_there` says whether the
    /// base has that path.
    fn seen_through(&self, path: &Path, is_read: bool, was_there: bool) -> Vec<PathBuf> {
        let inside = self.added_or_removed.range(path.to_owned()..).take_while(|it| it.starts_with(path));
        let has_come_or_gone = path.exists() != was_there;
        // To read a folder is to list it.
        let mut seen: Vec<_> =
            inside.filter(|it| has_come_or_gone || is_read && it.parent() == Some(path)).cloned().collect();
        let is_edited = |path: &Path| path.ancestors().any(|it| self.all.contains(it));
        if is_read && (is_edited(path) || dunce::canonicalize(path).is_ok_and(|real| is_edited(&real))) {
            seen.push(path.into());
        }
        seen
    }
}

/// The files that the base's measured runs have used, and what is needed to judge them.
struct FileCheck<'a> {
    repository: &'a Repository,
    shipped: &'a Shipped,
    seen: &'a SeenFiles,
    /// The user's target folder.
    target: &'a Path,
    /// The inputs, and the folders of `--each` that they are in.
    inputs: BTreeSet<PathBuf>,
    corpus: BTreeSet<PathBuf>,
}

impl FileCheck<'_> {
    /// Whether the user means both sides to use this same file.
    fn is_shared(&self, file: &Path) -> bool {
        file.ancestors().any(|it| self.inputs.contains(it)) || self.shipped.may_read(file)
    }

    /// Whether a file is in the target folder, but is not from one of our builds.
    fn is_users_product(&self, file: &Path) -> bool {
        file.starts_with(self.target) && !file.starts_with(self.target.join("stats"))
    }

    /// Returns the shared files that the change has touched.
    fn check_changed(&self, changes: &Changes, checkout: &Path) -> Result<Vec<PathBuf>> {
        let used = &self.seen.used;
        let changed = used.sought.iter().flat_map(|path| {
            let was_there =
                path.strip_prefix(&self.repository.root).map_or(path.exists(), |it| checkout.join(it).exists());
            changes.seen_through(path, used.read.contains(path), was_there)
        });
        let (shared, others): (Vec<_>, Vec<_>) = changed.partition(|file| self.is_shared(file));
        let Some(file) = others.first() else { return Ok(shared) };
        bail!(
            "{}: the change has edited, added or removed this, and the base sees that too, so what that costs would go unseen. \
             If it is an input, name it with --may-read. If it is a part of the program, first merge a separate change in \
             which the program finds it through CARGO_MANIFEST_DIR",
            file.display()
        )
    }

    fn check_lacking(&self, checkout: &Path) -> Result<()> {
        let lacking = self.seen.used.sought.iter().filter(|file| !file.exists());
        let originals = lacking.filter_map(|file| Some(self.repository.root.join(file.strip_prefix(checkout).ok()?)));
        let originals = originals.filter(|file| file.exists() && !self.shipped.may_read(file));
        let Some(file) = self.repository.first_ignored(originals)? else { return Ok(()) };
        bail!(
            "{}: the base looks for this file in its own folder, which has no files that Git ignores. Name it with \
             --may-read. To measure both sides with the file, also open it by a path that is relative to the working directory",
            file.display()
        )
    }

    fn check_code(&self) -> Result<()> {
        let used = &self.seen.used;
        let libraries = used.read.iter().filter(|file| file.extension().is_some_and(|it| it == "so") && file.exists());
        let mut code = used.started.iter().chain(libraries);
        let Some(file) = code.find(|file| self.is_users_product(file) && !self.is_shared(file)) else { return Ok(()) };
        bail!(
            "{}: the base runs this code, which was not built from the base. Build each side yourself, and compare them with \
             `exec --instructions`. Or name it with --may-read, if both sides should share it",
            file.display()
        )
    }

    fn check_ignored(&self) -> Result<()> {
        let is_from_our_builds = |path: &Path| path.starts_with(self.target) && !self.is_users_product(path);
        let is_in_corpus = |path: &Path| path.ancestors().any(|it| self.corpus.contains(it));
        let found = self.seen.found.iter().filter(|path| path.starts_with(&self.repository.root));
        let unexplained =
            found.filter(|path| !is_from_our_builds(path) && !is_in_corpus(path) && !self.is_shared(path));
        // That a folder exists tells a program little, unless it lists the folder.
        let telling = unexplained.filter(|path| path.is_file() || self.seen.used.read.contains(*path));
        let Some(file) = self.repository.first_ignored(telling)? else { return Ok(()) };
        bail!(
            "{}: both sides use this, and Git ignores it, so it may be a cache, or be generated from your change. If it is a \
             cache, delete it and turn the cache off. If it is an input that both sides should share, name it with --may-read",
            file.display()
        )
    }
}

impl Revision {
    /// `base` is this revision's program, which has been run on `inputs`. `cargo` is for the working tree. Returns a
    /// sentence for the reviewer, if the change has touched a file that the arguments or `--may-read` name.
    pub fn check_measured_files(&self, base: &Program, inputs: &Inputs, cargo: &Cargo) -> Result<Option<String>> {
        let checkout = base.builds.last().and_then(|built| built.checkout.as_ref());
        let Some((shipped, checkout)) = base.shipped.as_ref().zip(checkout) else { return Ok(None) };
        let here = shipped.working_directory()?;
        // An argument such as `.` must not make every file an input.
        let resolve = |path: &PathBuf| Some(absolute(&here, path)).filter(|path| !here.starts_with(path));
        // Without `--each`, only the arguments show which files are inputs.
        let arguments = shipped.workload.arguments.iter().filter(|_| inputs.is_empty());
        let arguments: Vec<_> =
            arguments.filter_map(|word| word.to_str()?.rsplit('=').next()).map(PathBuf::from).collect();
        let check = FileCheck {
            repository: &self.repository,
            shipped,
            seen: &shipped.seen(),
            target: cargo.target_folder(),
            inputs: arguments.iter().chain(inputs.paths.values()).filter_map(resolve).collect(),
            corpus: inputs.roots.iter().filter_map(resolve).collect(),
        };
        let shared = check.check_changed(&Changes::new(self.repository.changed_since(&self.commit)?), checkout)?;
        check.check_lacking(checkout)?;
        check.check_code()?;
        check.check_ignored()?;
        Ok(shared.iter().find(|file| inputs.is_empty() || shipped.may_read(file)).map(|file| {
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
        self.repository.first_ignored(sources.filter(is_lacking))
    }
}
