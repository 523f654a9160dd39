//! A program in the builds that one side needs: with statistics on, and under `--instructions` also as it is shipped.

use std::sync::Arc;

use anyhow::Result;

use super::build::{self, Built};
use super::cargo::Cargo;
use super::detour::Detour;
use super::instructions::{Cachegrind, Shipped};
use super::{Collector, Workload};
use crate::dataset::Dataset;

pub struct Program {
    /// What is run for its own statistics.
    pub workload: Workload,
    pub shipped: Option<Shipped>,
    /// The path by which the working tree must be built, to be compared with this program.
    pub detour: Option<Detour>,
}

impl Program {
    /// `announce` is called before each build.
    pub fn of_working_tree(
        cargo: &Cargo,
        cachegrind: Option<&Arc<Cachegrind>>,
        detour: Option<&Detour>,
        announce: impl Fn(&Cargo),
    ) -> Result<Self> {
        let built = Self::build(cargo, cachegrind, |cargo| {
            announce(cargo);
            build::build(&detour.map_or_else(|| cargo.clone(), |detour| detour.apply(cargo)), None).map(Some)
        });
        Ok(built?.expect("the working tree is always built"))
    }

    /// `build` makes one side with the settings that it is given. `None` if that side does not have the program.
    pub fn build(
        cargo: &Cargo,
        cachegrind: Option<&Arc<Cachegrind>>,
        build: impl Fn(&Cargo) -> Result<Option<Built>>,
    ) -> Result<Option<Self>> {
        let Some(cachegrind) = cachegrind.cloned() else {
            return Ok(build(cargo)?.map(|Built { workload, detour, .. }| Self { workload, shipped: None, detour }));
        };
        let Some(Built { workload, cargo: used, detour, .. }) = build(&cargo.without_statistics()?)? else {
            return Ok(None);
        };
        // A program without the library would come out the same.
        let counting = if used.may_have_runtime() { build(cargo)? } else { None };
        Ok(Some(Self {
            detour,
            workload: counting.map_or_else(|| workload.clone(), |built| built.workload),
            shipped: Some(Shipped { workload, compiler: used.compiler()?, cachegrind }),
        }))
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
