//! Runs Cargo on a package of `tests/crates`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::{Output, Program, Run, in_tests};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

pub static HOST: LazyLock<String> = LazyLock::new(|| {
    let version = Command::new(env!("CARGO")).arg("-vV").succeeds().stdout;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    host.expect("`cargo -vV` names the host").to_owned()
});

/// A package of `tests/crates`, and how to build it.
#[derive(Clone, Debug, Hash)]
#[must_use]
pub struct Package {
    name: String,
    /// Which of its binaries, if it has several.
    binary: Option<String>,
    enable_stats: bool,
    runtime_name: String,
    features: Vec<String>,
    rustflags: Vec<String>,
    profile: &'static str,
}

impl Package {
    /// A debug build, with statistics on if they are on in this test run.
    pub fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            binary: None,
            enable_stats: stats_runtime::ENABLED,
            runtime_name: "stats-runtime".to_owned(),
            features: Vec::new(),
            rustflags: Vec::new(),
            profile: "dev",
        }
    }

    /// The same, for one binary of the package `programs`.
    pub fn program(name: &str) -> Self {
        Self { binary: Some(name.to_owned()), ..Self::new("programs") }
    }

    /// Sets the runtime's `enable-stats` feature, whatever this test run has.
    pub fn enable_stats(mut self, enable: bool) -> Self {
        self.enable_stats = enable;
        self
    }

    /// For a package that renames its dependency on the runtime.
    pub fn runtime_named(mut self, name: &str) -> Self {
        self.runtime_name = name.to_owned();
        self
    }

    /// Adds a feature of the package, or with `dependency/feature` one of a dependency.
    pub fn feature(mut self, feature: &str) -> Self {
        self.features.push(feature.to_owned());
        self
    }

    /// Adds one argument to `RUSTFLAGS`.
    pub fn rustflag(mut self, flag: &str) -> Self {
        self.rustflags.push(flag.to_owned());
        self
    }

    /// Builds with the release profile.
    pub fn release(mut self) -> Self {
        self.profile = "release";
        self
    }

    /// Builds the package's one binary, or its `cdylib`. Only the first test that asks for it runs Cargo.
    #[track_caller]
    pub fn build(&self) -> Program {
        static KEPT: Mutex<BTreeMap<u64, PathBuf>> = Mutex::new(BTreeMap::new());
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        // Cargo links every configuration to one path: keep other builds out until ours is linked elsewhere.
        let lock = File::create(Path::new(SCRATCH).join("crates.lock")).unwrap();
        lock.lock().unwrap();

        let id = BuildHasherDefault::<DefaultHasher>::new().hash_one(self);
        let built = kept.entry(id).or_insert_with(|| self.build_into(&Path::new(SCRATCH).join(format!("kept/{id:x}"))));
        let folder = tempfile::tempdir_in(SCRATCH).unwrap();
        Program::new(link_into(folder.path(), built), folder)
    }

    fn build_into(&self, folder: &Path) -> PathBuf {
        let output = self
            .cargo("build")
            .args(["--profile", self.profile])
            .args(self.binary.iter().flat_map(|name| ["--bin", name]))
            .arg("--message-format=json-render-diagnostics")
            .succeeds();
        _ = fs::remove_dir_all(folder);
        fs::create_dir_all(folder).unwrap();
        link_into(folder, executable(&output).as_ref())
    }

    /// Any Cargo subcommand, such as `check` or `tree`, with this package and its features selected.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut features = self.features.clone();
        if self.enable_stats {
            features.push(format!("{}/enable-stats", self.runtime_name));
        }
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .current_dir(in_tests("crates"))
            .without_report_variables()
            .env("CARGO_TARGET_DIR", Path::new(SCRATCH).join("crates"))
            .env("CARGO_TERM_COLOR", "never")
            // Outranks every other source of flags, so those of the outer build stay out.
            .env("CARGO_ENCODED_RUSTFLAGS", self.rustflags.join("\x1f"))
            .args([subcommand, "--locked", "--package", &self.name])
            .args(["--features", &features.join(",")])
            // With a named target the flags skip proc macros, so syn is built once for each profile.
            .args(["--target", &HOST]);
        cargo
    }
}

/// Not a copy: a file that was open for writing while another test forked cannot be run.
fn link_into(folder: &Path, file: &Path) -> PathBuf {
    let link = folder.join(file.file_name().unwrap());
    fs::hard_link(file, &link).unwrap();
    link
}

fn executable(build: &Output) -> String {
    let path = build.stdout.lines().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let is_library = message["target"]["kind"][0] == "cdylib";
        let file = if is_library { &message["filenames"][0] } else { &message["executable"] };
        Some(file.as_str()?.to_owned())
    });
    path.expect("the package has a binary")
}
