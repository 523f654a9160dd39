//! Which tests a run left out, and whether that was the user's choice or the code's.
//!
//! The gate passes over a test only if the command line did. A change that ignores a test, or stops building it, could
//! otherwise hide a loss.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::{env, fs};

use anyhow::Result;

use super::libtest::LibtestArguments;
use super::plan::{NotRun, PLAN, TestPlan, binary_name, doctests_of};
use crate::collect::Workload;
use crate::collect::arguments::CargoArguments;
use crate::collect::cargo::Cargo;
use crate::dataset::file_of;

/// The default is for a run that is not of tests.
#[derive(Default)]
pub struct TestRun {
    /// All that decides which tests exist, apart from the code: the system, the features and the like.
    pub build: Option<String>,
    packages: BTreeSet<String>,
    /// The tests, and the whole binaries, that the command line did not select.
    unselected: BTreeSet<String>,
    /// Those that exist and did not run for another reason, such as `#[ignore]`.
    skipped: BTreeSet<String>,
}

impl TestRun {
    /// After `call` has run the working tree's tests.
    pub fn find(cargo: &Cargo, call: &Workload) -> Result<Self> {
        let plan: TestPlan = serde_json::from_slice(&fs::read(&call.variables[OsStr::new(PLAN)])?)?;
        let mut run = Self { build: Some(build(&cargo.arguments)), ..Self::default() };
        for line in fs::read_to_string(&plan.unselected)?.lines() {
            match serde_json::from_str(line)? {
                NotRun::Unselected(test) => run.unselected.insert(test),
                NotRun::Ignored(test) => run.skipped.insert(test),
            };
        }
        let has_filter = has_filter(&cargo.arguments);
        let mut arguments = cargo.arguments.clone();
        let mut take = |flags: &[&str]| flags.iter().flat_map(|flag| arguments.take(flag)).collect::<Vec<_>>();
        let named = take(&["-p", "--package"]);
        let excluded = take(&["--exclude"]);
        // Cargo tests a target that is named, whatever its manifest says.
        let names_targets = !take(&["--test", "--bin", "--example", "--bench"]).is_empty()
            || ["--lib", "--doc"].iter().any(|flag| arguments.has(flag));
        let has_many_targets =
            ["--tests", "--bins", "--examples", "--benches", "--all-targets"].iter().any(|it| arguments.has(it));
        let is_asked_for = |kind: &str| {
            let flags: &[&str] = match kind {
                "bin" => &["--bins", "--benches"],
                "example" => &["--examples"],
                "lib" | "bench" => &["--benches"],
                _ => &[],
            };
            !names_targets && !has_many_targets
                || flags.iter().chain(&["--tests", "--all-targets"]).any(|flag| arguments.has(flag))
        };

        let built: BTreeSet<_> = plan.binaries.into_values().map(|binary| binary.name).collect();
        for package in cargo.metadata()?.packages {
            let binaries: Vec<_> = package.targets.iter().map(|target| binary_name(&package.name, target)).collect();
            let is_unbuilt = binaries.iter().all(|(_, name)| !built.contains(name)) && !arguments.has("--doc");
            let is_in = |names: &[std::ffi::OsString]| names.iter().any(|name| *name == *package.name);
            let is_left_out = is_in(&excluded) || is_unbuilt && !named.is_empty() && !is_in(&named);
            for (kind, name) in binaries.into_iter().filter(|(_, name)| !built.contains(name)) {
                if is_left_out || !is_asked_for(kind) { &mut run.unselected } else { &mut run.skipped }.insert(name);
            }
            // The doctests are one input, so a filter would leave only a part of it.
            if is_left_out || has_filter || (names_targets || has_many_targets) && !arguments.has("--doc") {
                run.unselected.insert(doctests_of(&package.name));
            } else if is_unbuilt {
                run.skipped.insert(doctests_of(&package.name));
            }
            run.packages.insert(package.name);
        }
        Ok(run)
    }

    pub fn is_unselected(&self, input: &str) -> bool {
        has(&self.unselected, input)
    }

    /// Whether a test exists, and did not run for a reason in the code, such as `#[ignore]`.
    pub fn is_skipped(&self, input: &str) -> bool {
        has(&self.skipped, input)
    }

    /// Whether this build shows that a test which did not run does not exist.
    pub fn lacks(&self, input: &str) -> bool {
        let is_ours = input.split([' ', ':']).next().is_some_and(|package| self.packages.contains(package));
        is_ours && !self.is_unselected(input) && !self.is_skipped(input)
    }
}

/// Whether the command line names tests, before or after `--`.
fn has_filter(arguments: &CargoArguments) -> bool {
    const VALUED: &str = "-p --package --exclude -F --features --target --profile -j --jobs --color --message-format -Z \
        --test --bin --example --bench --lockfile-path";
    let mut rest = arguments.clone();
    for flag in VALUED.split(' ') {
        rest.take(flag);
    }
    rest.options.iter().any(|word| !word.as_encoded_bytes().starts_with(b"-"))
        || LibtestArguments::new(&arguments.workload).has_filter()
}

fn has(names: &BTreeSet<String>, input: &str) -> bool {
    names.contains(file_of(input)) || input.split(' ').next().is_some_and(|binary| names.contains(binary))
}

fn build(arguments: &CargoArguments) -> String {
    let mut words = vec![format!("{}-{}", env::consts::ARCH, env::consts::OS)];
    words.extend(arguments.layout().iter().map(|word| word.to_string_lossy().into_owned()));
    let flags = ["--all-features", "--no-default-features", "--workspace"];
    words.extend(flags.into_iter().filter(|flag| arguments.has(flag)).map(String::from));
    let mut rest = arguments.clone();
    for flag in ["--features", "-F", "--package", "-p", "--exclude"] {
        words.extend(rest.take(flag).iter().map(|value| format!("{flag} {}", value.to_string_lossy())));
    }
    let flags = env::var("RUSTFLAGS").unwrap_or_default().replace("--cfg ", "--cfg=");
    words.extend(flags.split_whitespace().filter(|flag| flag.starts_with("--cfg")).map(String::from));
    words.join(" ")
}
