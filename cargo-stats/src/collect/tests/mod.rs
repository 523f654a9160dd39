//! Makes each test an input.
//!
//! Only a process holds all of a test's work: libtest has no hook, and a thread that a test starts has no name.

pub mod runner;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Workload;
use super::cargo::{Cargo, Target};

/// The variable that names the file with the [`Plan`].
const PLAN: &str = "__CARGO_STATS_PLAN";
const PLAN_FILE: &str = "tests.json";

/// What the runner cannot learn from Cargo.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    /// The user's runners, by number.
    pub runners: Vec<Vec<OsString>>,
    /// The variables that named them, as they were.
    pub variables: Vec<(OsString, OsString)>,
    /// By the name of their file.
    pub binaries: BTreeMap<String, Binary>,
    /// The file in which the runner lists the tests that a filter left out.
    pub unselected: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct Binary {
    /// As nextest has it, such as `app`, `app::parsing` or `app::bin/tool`.
    pub name: String,
    pub has_harness: bool,
}

impl Plan {
    pub fn hand_to(&self, call: &mut Workload, cargo: &Cargo) -> Result<()> {
        let file = cargo.folder.join(PLAN_FILE);
        fs::write(&self.unselected, "")?;
        fs::write(&file, serde_json::to_vec(self)?).with_context(|| file.display().to_string())?;
        call.variables.insert(PLAN.into(), file.into());
        Ok(())
    }
}

/// The table of the manifest that describes a target, and the name of its binary.
pub fn binary_name<'a>(package: &str, Target { name, kind }: &'a Target) -> (&'a str, String) {
    match kind.first().map_or("", String::as_str) {
        "test" => ("test", format!("{package}::{name}")),
        kind @ ("bin" | "example" | "bench" | "custom-build") => (kind, format!("{package}::{kind}/{name}")),
        _ => ("lib", package.into()),
    }
}

/// They are one input, since each one's name has its line number.
fn doctests_of(package: &str) -> String {
    format!("{package}::(doctests)")
}

/// The tests that exist, and that the run did not select.
#[derive(Default)]
pub struct Unselected {
    binaries: BTreeSet<String>,
    tests: BTreeSet<String>,
}

impl Unselected {
    /// After the working tree's tests have run.
    pub fn find(cargo: &Cargo) -> Result<Self> {
        let plan: Plan = serde_json::from_slice(&fs::read(cargo.folder.join(PLAN_FILE))?)?;
        let tests: BTreeSet<String> = fs::read_to_string(&plan.unselected)?.lines().map(Into::into).collect();
        let built: BTreeSet<_> = plan.binaries.into_values().map(|binary| binary.name).collect();
        let flags = ["--lib", "--bin", "--test", "--example", "--bench", "--all-targets"];
        let is_target = |word: &OsString| flags.iter().any(|flag| word.to_string_lossy().starts_with(flag));
        let skips_doctests = !tests.is_empty() || cargo.arguments.options.iter().any(is_target);
        let mut binaries = BTreeSet::new();
        for package in cargo.metadata()?.packages {
            let names: BTreeSet<_> =
                package.targets.iter().map(|target| binary_name(&package.name, target).1).collect();
            let is_skipped = skips_doctests || names.is_disjoint(&built) && !cargo.arguments.has("--doc");
            binaries.extend(is_skipped.then(|| doctests_of(&package.name)));
            binaries.extend(&names - &built);
        }
        Ok(Self { binaries, tests })
    }

    pub fn has(&self, input: &str) -> bool {
        self.tests.contains(input) || input.split(' ').next().is_some_and(|binary| self.binaries.contains(binary))
    }
}
