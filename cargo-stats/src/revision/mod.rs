//! Builds and runs an earlier revision, apart from the working tree.

mod checkout;
mod git;
mod manifest;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::checkout::Checkout;
use self::git::Repository;
use crate::collect::Collector;
use crate::collect::cargo::Cargo;
use crate::console;
use crate::dataset::Dataset;

pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    commit: String,
    repository: Repository,
}

impl Revision {
    /// Looks `name` up in the repository that holds `folder`.
    pub fn find(name: &str, folder: &Path) -> Result<Self> {
        let repository = Repository::containing(folder)?;
        let commit = repository
            .commit(name)
            .context("git knows no such commit; a shallow clone may need `git fetch`, and `--save` makes a file")?;
        Ok(Self { name: name.to_owned(), commit, repository })
    }

    /// `None` if the revision has no statistics.
    pub fn collect(&self, cargo: &Cargo, collector: &Collector) -> Result<Option<Dataset>> {
        let folder = cargo.folder.join("base");
        let checkout = Checkout::new(&folder, &self.repository, &self.commit)
            .with_context(|| format!("{}: cannot check out {}", folder.display(), self.name))?;
        self.relative(&cargo.workspace)?;
        let manifest = checkout.tree.join(self.relative(cargo.package_folder())?).join("Cargo.toml");
        if !manifest.exists() {
            return Ok(None);
        }

        let mut arguments = cargo.arguments.clone();
        let our_lock = fs::read_to_string(cargo.workspace.join("Cargo.lock")).unwrap_or_default();
        let lock = cargo.workspace_of(&manifest).with_context(|| self.context())?.join("Cargo.lock");
        if lock.strip_prefix(&checkout.tree).is_ok_and(|lock| self.repository.tracks(&self.commit, lock)) {
            // It may lack the very target or feature that was asked for, so building it would only mislead.
            if names_runtime(&our_lock) && !names_runtime(&fs::read_to_string(&lock)?) {
                return Ok(None);
            }
        } else {
            // The same versions of dependencies, as far as the base's manifests allow.
            checkout.write(&lock, &our_lock)?;
            arguments.unlock();
        }

        if !arguments.is_quiet() {
            console::note(format_args!("running the base, {} ({:.10})", self.name, self.commit));
        }
        collector.collect(cargo.command_for(&manifest, &checkout.target, &arguments)).with_context(|| self.context())
    }

    /// How to make the working tree the base.
    pub fn accepting(&self) -> String {
        if self.repository.follows_head(&self.name) {
            "git commit".into()
        } else {
            format!("use a commit that has it as the base, in place of {}", self.name)
        }
    }

    fn relative(&self, folder: &Path) -> Result<PathBuf> {
        let root = fs::canonicalize(&self.repository.root)?;
        fs::canonicalize(folder)?.strip_prefix(&root).map(Path::to_owned).ok().with_context(|| {
            let (folder, root) = (folder.display(), root.display());
            format!("{folder}: the workspace is not inside the repository {root}; use --save and --against FILE")
        })
    }

    fn context(&self) -> String {
        format!("the base, {}", self.name)
    }
}

fn names_runtime(lock: &str) -> bool {
    lock.contains("name = \"stats-runtime\"")
}
