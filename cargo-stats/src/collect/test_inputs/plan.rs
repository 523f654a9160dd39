//! What `cargo stats test` and its stand-in for Cargo's runner tell each other, through files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::collect::Workload;
use crate::collect::cargo::{Cargo, CargoTarget};

/// The variable that names the file with the [`TestPlan`].
pub const PLAN: &str = "__CARGO_STATS_PLAN";
const PLAN_FILE: &str = "tests.json";

/// What the runner cannot learn from Cargo.
#[derive(Serialize, Deserialize)]
pub struct TestPlan {
    /// The user's runners, by number.
    pub runners: Vec<Vec<OsString>>,
    /// The variables that named them, as they were.
    pub variables: Vec<(OsString, OsString)>,
    /// By the name of their file.
    pub binaries: BTreeMap<String, Binary>,
    /// The file in which the runner lists the tests that it did not run, each as a line of JSON.
    pub unselected: PathBuf,
}

/// A test that exists and was not run, by its name as an input.
#[derive(Serialize, Deserialize)]
pub enum NotRun {
    /// A filter on the command line left it out.
    Unselected(String),
    Ignored(String),
}

#[derive(Serialize, Deserialize)]
pub struct Binary {
    /// As nextest has it, such as `app`, `app::parsing` or `app::bin/tool`.
    pub name: String,
    pub has_harness: bool,
}

impl TestPlan {
    pub fn hand_to(&self, call: &mut Workload, cargo: &Cargo) -> Result<()> {
        let file = cargo.folder.join(PLAN_FILE);
        fs::write(&self.unselected, "")?;
        fs::write(&file, serde_json::to_vec(self)?).with_context(|| file.display().to_string())?;
        call.variables.insert(PLAN.into(), file.into());
        Ok(())
    }

    /// Lists tests that the runner did not run.
    pub fn note(&self, tests: impl IntoIterator<Item = NotRun>) -> Result<()> {
        let mut lines = String::new();
        for test in tests {
            lines += &(serde_json::to_string(&test)? + "\n");
        }
        Ok(fs::File::options().append(true).open(&self.unselected)?.write_all(lines.as_bytes())?)
    }
}

/// The table of the manifest that describes a target, and the name of its binary.
pub fn binary_name<'a>(package: &str, CargoTarget { name, kind }: &'a CargoTarget) -> (&'a str, String) {
    match kind.first().map_or("", String::as_str) {
        "test" => ("test", format!("{package}::{name}")),
        kind @ ("bin" | "example" | "bench" | "custom-build") => (kind, format!("{package}::{kind}/{name}")),
        _ => ("lib", package.into()),
    }
}

/// The name of the one input for all of a package's doctests. Their own names have line numbers, which change too
/// often.
pub fn doctests_of(package: &str) -> String {
    format!("{package}::(doctests)")
}
