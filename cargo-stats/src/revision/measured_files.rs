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
use crate::collect::instructions::absolute;

impl Revision {
    /// `base` is this revision's program, which has been run on `inputs`. `cargo` is for the working tree.
    pub fn check_measured_files(&self, base: &Program, inputs: &Inputs, cargo: &Cargo) -> Result<()> {
        let (Some(shipped), Some(built)) = (&base.shipped, base.builds.last()) else { return Ok(()) };
        let Some(checkout) = &built.checkout else { return Ok(()) };
        let (root, here) = (&self.repository.root, shipped.working_directory()?);
        let used = shipped.used_files();

        // What the user has named is meant for both sides.
        let arguments = shipped.workload.arguments.iter().map(|word| word.to_string_lossy());
        let arguments = arguments.map(|word| PathBuf::from(word.rsplit('=').next().unwrap_or_default()));
        let folders = inputs.roots.iter().filter(|root| absolute(&here, root) != here);
        let named = arguments.chain(folders.chain(inputs.paths.values()).cloned()).filter(|it| *it != Path::new(""));
        let named: BTreeSet<_> = named.map(|path| absolute(&here, path)).collect();
        let is_input = |file: &Path| file.ancestors().any(|it| named.contains(it)) || shipped.may_read(file);

        let changed = self.repository.changed_since(&self.commit)?;
        if let Some(file) = changed.iter().find(|file| used.read.contains(*file) && !is_input(file)) {
            bail!(
                "{}: the change has edited this file, and the base reads it too, so what the edit costs would go unseen. If it \
                 is a part of the program, find it through CARGO_MANIFEST_DIR. If it is an input, name it with --may-read",
                file.display()
            );
        }
        let lacking = used.sought.iter().filter(|file| !file.exists());
        let mut originals = lacking.filter_map(|file| Some(root.join(file.strip_prefix(checkout).ok()?)));
        if let Some(file) = originals.find(|it| it.exists() && !shipped.may_read(it) && self.repository.ignores(it)) {
            bail!(
                "{}: the base looks for this file in its own folder, which has no files that Git ignores. Open it by a path \
                 that is relative to the working directory. Or name it with --may-read, to measure both sides without it",
                file.display()
            );
        }
        let target = cargo.target_folder();
        let is_todays = |program: &&PathBuf| program.starts_with(target) && !program.starts_with(target.join("stats"));
        if let Some(program) = used.started.iter().filter(is_todays).find(|it| !is_input(it)) {
            bail!(
                "{}: the base starts this program, which was not built from the base. Build each side yourself, and compare \
                 them with `exec --instructions`. Or name it with --may-read, if both sides should share it",
                program.display()
            );
        }
        Ok(())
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
        let lacking: Vec<_> = sources.filter(is_lacking).collect();
        let ignored = if lacking.is_empty() { Vec::new() } else { self.repository.ignored_paths()? };
        Ok(lacking.into_iter().find(|file| ignored.iter().any(|ignored| file.starts_with(ignored))))
    }
}
