//! A program in the builds that one side needs: with statistics on, and under `--instructions` also as it is shipped.

use std::sync::Arc;

use anyhow::Result;

use super::build::{self, Built};
use super::cargo::Cargo;
use super::instructions::{Cachegrind, Shipped, timeline};
use super::{Collector, Workload};
use crate::dataset::Dataset;

pub struct Program {
    /// What is run for its own statistics.
    pub workload: Workload,
    pub shipped: Option<Shipped>,
    /// Empty for a command that is run as it is given.
    pub builds: Vec<Built>,
}

impl Program {
    /// `announce` is called before each build.
    pub fn of_working_tree(
        cargo: &Cargo,
        cachegrind: Option<&Arc<Cachegrind>>,
        announce: impl Fn(&Cargo),
    ) -> Result<Self> {
        let built = Self::build(cargo, cachegrind, |cargo| {
            announce(cargo);
            build::build(cargo, None).map(Some)
        });
        Ok(built?.expect("the working tree is always built"))
    }

    /// `build` makes one side with the settings that it is given. `None` if that side does not have the program.
    pub fn build(
        cargo: &Cargo,
        cachegrind: Option<&Arc<Cachegrind>>,
        build: impl Fn(&Cargo) -> Result<Option<Built>>,
    ) -> Result<Option<Self>> {
        let build = |cargo: &Cargo| timeline::while_building(|| build(cargo));
        let Some(cachegrind) = cachegrind.cloned() else {
            return Ok(build(cargo)?.map(|built| Self {
                workload: built.workload.clone(),
                shipped: None,
                builds: vec![built],
            }));
        };
        let Some(plain) = build(&cargo.without_statistics()?)? else { return Ok(None) };
        // A program without the library would come out the same.
        let counting = if plain.cargo.may_have_runtime() { build(cargo)? } else { None };
        let mut conditions =
            vec![format!("toolchain: {}", plain.cargo.compiler()?), format!("profile: {}", cargo.arguments.profile())];
        if plain.depends_on_its_path() {
            conditions.push(format!("length of the workspace's path: {}", plain.cargo.workspace.as_os_str().len()));
        }
        let workload = counting.as_ref().unwrap_or(&plain).workload.clone();
        let mut shipped = Shipped::new(plain.workload.clone(), &workload, conditions, cachegrind, &plain.cargo.here)?;
        shipped.products = Some(plain.cargo.folder.clone());
        Ok(Some(Self { workload, shipped: Some(shipped), builds: counting.into_iter().chain([plain]).collect() }))
    }

    pub fn depends_on_its_path(&self) -> bool {
        self.builds.iter().any(Built::depends_on_its_path)
    }
}

impl Collector<'_> {
    /// `None` if the program succeeded, recorded nothing and is not measured.
    pub fn collect_program(&self, program: &Program) -> Result<Option<Dataset>> {
        self.finish_program(program, self.collect(&program.workload)?)
    }

    /// Adds its instructions to what a program has counted itself, if those are wanted.
    pub fn finish_program(&self, program: &Program, counted: Option<Dataset>) -> Result<Option<Dataset>> {
        match &program.shipped {
            Some(shipped) => self.add_instructions(shipped, counted).map(Some),
            None => Ok(counted),
        }
    }
}
