//! Refuses a base whose measured runs did not do its own work, because of a file that they used.
//!
//! Both sides run in the user's folder, so that they have the same inputs. But the base may find a part of the change
//! there, or look in its own folder for a file that no checkout has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Revision;
use crate::collect::Program;
use crate::collect::cargo::Cargo;
use crate::collect::each::Inputs;
use crate::collect::instructions::{SeenFiles, absolute};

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

    /// Whether a program that asked about this path, or read it, has seen a part of the change.
    fn show_in(&self, path: &Path, is_read: bool) -> bool {
        let mut inside = self.added_or_removed.range(path.to_owned()..).take_while(|it| it.starts_with(path));
        let is_there_now = path.exists();
        let real = dunce::canonicalize(path).ok();
        let is_edited = |path: &Path| path.ancestors().any(|it| self.all.contains(it));
        // It has come or gone, or it is a folder whose list of files has changed.
        inside.any(|it| it == path || !is_there_now || is_read && it.parent() == Some(path))
            || is_read && (is_edited(path) || real.is_some_and(|real| is_edited(&real)))
    }
}

impl Revision {
    /// `base` is this revision's program, which has been run on `inputs`. `cargo` is for the working tree. Returns a
    /// sentence for the reviewer, if the change has edited a file that the arguments name.
    pub fn check_measured_files(&self, base: &Program, inputs: &Inputs, cargo: &Cargo) -> Result<Option<String>> {
        let (Some(shipped), Some(built)) = (&base.shipped, base.builds.last()) else { return Ok(None) };
        let Some(checkout) = &built.checkout else { return Ok(None) };
        let (root, here) = (&self.repository.root, shipped.working_directory()?);
        let SeenFiles { used, found } = &*shipped.seen();

        // Inputs are meant for both sides. Without `--each`, only the arguments show which files those are.
        let arguments = shipped.workload.arguments.iter().filter(|_| inputs.is_empty());
        let arguments =
            arguments.map(|word| PathBuf::from(word.to_string_lossy().rsplit('=').next().unwrap_or_default()));
        let below_here = |paths: &mut dyn Iterator<Item = PathBuf>| -> BTreeSet<_> {
            paths.map(|path| absolute(&here, path)).filter(|path| !here.starts_with(path)).collect()
        };
        let named = below_here(&mut arguments.chain(inputs.paths.values().cloned()));
        let corpus = below_here(&mut inputs.roots.iter().cloned());
        let is_input = |file: &Path| file.ancestors().any(|it| named.contains(it)) || shipped.may_read(file);

        let changes = Changes::new(self.repository.changed_since(&self.commit)?);
        let mut changed = used.sought.iter().filter(|path| changes.show_in(path, used.read.contains(*path)));
        if let Some(file) = changed.clone().find(|file| !is_input(file)) {
            bail!(
                "{}: the change has edited, added or removed this, and the base uses it too, so what that costs would go unseen. \
                 If it is an input, name it with --may-read. If it is a part of the program, first make a commit of its own in \
                 which the program finds it through CARGO_MANIFEST_DIR",
                file.display()
            );
        }
        let edited_input = changed.find(|file| inputs.is_empty() || shipped.may_read(file)).map(|file| {
            let file = file.strip_prefix(root).unwrap_or(file).display();
            format!("Both sides use the changed {file}, so what that change costs is not measured.")
        });
        let lacking = used.sought.iter().filter(|file| !file.exists());
        let mut originals = lacking.filter_map(|file| Some(root.join(file.strip_prefix(checkout).ok()?)));
        if let Some(file) = originals.find(|it| it.exists() && !shipped.may_read(it) && self.repository.ignores(it)) {
            bail!(
                "{}: the base looks for this file in its own folder, which has no files that Git ignores. Name it with \
                 --may-read. To measure both sides with the file, also open it by a path that is relative to the working directory",
                file.display()
            );
        }
        let target = cargo.target_folder();
        let is_todays = |program: &&PathBuf| program.starts_with(target) && !program.starts_with(target.join("stats"));
        let libraries = used.read.iter().filter(|file| file.extension().is_some_and(|it| it == "so") && file.exists());
        if let Some(program) = used.started.iter().chain(libraries).filter(is_todays).find(|it| !is_input(it)) {
            bail!(
                "{}: the base runs this code, which was not built from the base. Build each side yourself, and compare \
                 them with `exec --instructions`. Or name it with --may-read, if both sides should share it",
                program.display()
            );
        }
        let is_ours = |file: &Path| file.starts_with(root) && !file.starts_with(target.join("stats"));
        let found: Vec<_> = found
            .iter()
            .filter(|file| is_ours(file) && !is_input(file) && !file.ancestors().any(|it| corpus.contains(it)))
            .collect();
        if let Some(file) =
            self.repository.first_ignored(found.into_iter().filter(|it| it.is_file() || used.read.contains(*it)))?
        {
            bail!(
                "{}: both sides use this, and Git ignores it, so it may be a cache, or be generated from your change. If it is \
                 a cache, delete it and turn the cache off. If it is an input that both sides should share, name it with --may-read",
                file.display()
            );
        }
        Ok(edited_input)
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
