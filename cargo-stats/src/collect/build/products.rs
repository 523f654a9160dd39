//! The programs and libraries that a build leaves in the target folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::sharing::UNIT_ID;

/// How `count_allocations!` describes one of its statistics.
const SIGN_OF_ALLOCATOR: &str = "Number of allocations and reallocations";

/// The files of one build, each with whether it is a program.
pub struct Products(pub BTreeMap<PathBuf, bool>);

impl Products {
    /// Removes the programs and libraries that earlier builds left beside ours. They may be from other sources, and our
    /// program could start or load one.
    pub fn remove_leftovers(&self) -> Result<()> {
        let profile_of = |program: &'_ Path| {
            let folder = program.parent()?;
            Some(
                if folder.ends_with("deps") || folder.ends_with("examples") { folder.parent()? } else { folder }
                    .to_owned(),
            )
        };
        let profiles: BTreeSet<_> = self.programs().filter_map(profile_of).collect();
        let folders = profiles.iter().flat_map(|profile| [profile.clone(), profile.join("examples")]);
        for file in folders.flat_map(|folder| fs::read_dir(folder).into_iter().flatten().flatten()).map(|it| it.path())
        {
            // Cargo writes a `.d` file beside each of its own. A name with an id is one that it keeps for later builds.
            let list = file.with_extension("d");
            let is_product = file != list && list.exists() && file.is_file();
            let has_id = file.file_name().is_some_and(|name| UNIT_ID.is_match(&name.to_string_lossy()));
            if is_product && !has_id && !self.0.contains_key(&file) {
                fs::remove_file(&file).with_context(|| file.display().to_string())?;
            }
        }
        Ok(())
    }

    pub fn count_allocations(&self) -> bool {
        self.contain_any(&[SIGN_OF_ALLOCATOR])
    }

    /// Whether some program has one of these texts in it.
    pub fn contain_any(&self, texts: &[&str]) -> bool {
        let mut programs = self.programs().filter_map(|file| fs::read(file).ok());
        programs.any(|bytes| texts.iter().any(|text| memchr::memmem::find(&bytes, text.as_bytes()).is_some()))
    }

    fn programs(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter(|(_, is_program)| **is_program).map(|(file, _)| &**file)
    }
}
