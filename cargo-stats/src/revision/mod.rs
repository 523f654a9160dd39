//! Builds and runs an earlier revision, apart from the working tree.

mod audit;
mod checkout;
mod git;
mod mirror;
mod setting;

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

use self::audit::Audit;
use self::checkout::Checkout;
use self::git::Repository;
use self::mirror::Mirror;
use crate::collect::cargo::Cargo;
use crate::collect::lock::lock;
use crate::collect::{Collector, Workload, build};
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
        let collect = || self.build(cargo)?.map_or(Ok(None), |(workload, _turn)| collector.collect(&workload));
        collect().with_context(|| format!("the base, {}", self.name))
    }

    /// Other comparisons wait until the file is dropped.
    fn build(&self, ours: &Cargo) -> Result<Option<(Workload, File)>> {
        let Self { name, commit, repository } = self;
        let folder = ours.folder.join("base");
        let turn = lock(&folder.join("lock"), "another comparison to finish with its base")?;
        let mirror = Mirror::new(&repository.root, &folder)?;
        let mut checkout = Checkout::new(mirror, repository, commit).context("cannot check it out")?;
        let Some(cargo) = setting::for_base(ours, &mut checkout, repository, &folder)? else { return Ok(None) };

        if !cargo.arguments.is_quiet() {
            console::note(format_args!("running the base, {name} ({commit:.10})"));
        }
        let mut built = build::build(&cargo, Some(&checkout.edition()))?;
        Audit { repository, commit, mirror: &checkout.mirror, cargo: &cargo }.check(&built.units)?;
        if cargo.subcommand == "run" {
            setting::restore_inputs(&mut built.workload, &cargo, &checkout.mirror);
        }
        Ok(Some((built.workload, turn)))
    }

    /// What is compared with what.
    pub fn sides(&self) -> String {
        let head = self.repository.commit("HEAD").unwrap_or_default();
        format!("The base is {} ({:.10}), and the new side the working tree at {head:.10}.", self.name, self.commit)
    }

    /// How to make the working tree the base.
    pub fn accepting(&self) -> String {
        if self.repository.follows_head(&self.name) {
            "git commit".into()
        } else {
            format!("use a commit that has it as the base, in place of {}", self.name)
        }
    }
}
