//! Refuses a base whose build reached the working tree in spite of the mirror, as an absolute path or a link can.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::git::Repository;
use super::mirror::Mirror;
use crate::collect::build::BuildUnit;
use crate::collect::cargo::Cargo;
use crate::collect::config::{Config, cargo_home};

pub struct Audit<'a> {
    pub repository: &'a Repository,
    pub commit: &'a str,
    pub mirror: &'a Mirror,
    /// For the base.
    pub cargo: &'a Cargo,
}

impl Audit<'_> {
    pub fn check(&self, units: &[BuildUnit]) -> Result<()> {
        for unit in units {
            if let Some(manifest) = self.in_working_tree(&unit.manifest) {
                return self
                    .refuse(&manifest, &format!("is the package `{}` that the base was built with", unit.package));
            }
            for input in &unit.inputs {
                if let Some(file) = self.in_working_tree(input).filter(|file| self.differs(file)) {
                    return self.refuse(&file, &format!("was read by the base's build of `{}`", unit.package));
                }
                if unit.is_opaque {
                    self.check_mentions(input)?;
                }
            }
        }
        self.check_cargo_home()?;
        self.cargo.config().files.iter().try_for_each(|file| self.check_mentions(file))
    }

    /// Cargo's home may be in the working tree, as in CI, and then both sides read the configuration there.
    fn check_cargo_home(&self) -> Result<()> {
        let Some(home) = cargo_home().and_then(|home| self.mirror.relative(&home)) else { return Ok(()) };
        let read = Config::of_folder(&self.mirror.original.join(&home)).files;
        // One that the change has deleted is no longer read.
        let files = read
            .iter()
            .filter_map(|file| self.mirror.relative(file))
            .chain(["config", "config.toml"].map(|it| home.join(it)));
        match files.into_iter().find(|file| self.differs(file) && !self.repository.ignores(file)) {
            Some(file) => bail!(
                "{}: this configuration has changed, and the base reads it too, through CARGO_HOME. Set that to a folder \
                 outside the repository, or use --save in a checkout of the base and then --against FILE",
                self.mirror.original.join(file).display()
            ),
            None => Ok(()),
        }
    }

    /// Refuses a source that has an absolute path to something that has changed. Nothing shows whether a build script
    /// opened that path, so we assume that it did.
    fn check_mentions(&self, source: &Path) -> Result<()> {
        let text = fs::read_to_string(source).unwrap_or_default();
        let quoted = text.split(['"', '\'']).map(Path::new).filter(|path| path.starts_with(&self.mirror.original));
        for path in quoted.filter_map(|path| self.in_working_tree(path)) {
            if let Some(file) = self.repository.touched_since(self.commit, &path)?.iter().find(|it| self.differs(it)) {
                let source = source.strip_prefix(&self.mirror.tree).unwrap_or(source).display();
                return self.refuse(file, &format!("may be read through an absolute path in the base's {source}"));
            }
        }
        Ok(())
    }

    /// A file's path from the top of the working tree. `None` if it is outside, or if Cargo built or downloaded it.
    fn in_working_tree(&self, path: &Path) -> Option<PathBuf> {
        let relative = self.mirror.relative(path)?;
        let downloads = cargo_home().into_iter().flat_map(|home| [home.join("registry"), home.join("git")]);
        let mut cargos = downloads.chain([self.cargo.folder.clone()]).filter_map(|it| self.mirror.relative(&it));
        (!cargos.any(|folder| relative.starts_with(folder))).then_some(relative)
    }

    fn differs(&self, file: &Path) -> bool {
        let [theirs, ours] = [&self.mirror.tree, &self.mirror.original].map(|top| fs::read(top.join(file)).ok());
        theirs != ours
    }

    fn refuse(&self, file: &Path, how: &str) -> Result<()> {
        bail!(
            "{}: this file of the working tree {how}, so the base would not be the revision alone. \
             Refer to it by a relative path, or use --save in a checkout of the base and then --against FILE",
            self.mirror.original.join(file).display()
        )
    }
}
