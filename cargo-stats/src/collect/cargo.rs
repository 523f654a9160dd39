//! `cargo run` and `cargo test`, with statistics on and in a target folder of their own.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::arguments::CargoArguments;
use super::config::Config;
use super::switch;

pub struct Cargo {
    subcommand: &'static str,
    overrides: Vec<OsString>,
    config: Config,
    pub arguments: CargoArguments,
    /// The manifest that selects the default package.
    manifest: PathBuf,
    pub workspace: PathBuf,
    /// Where everything that we build or keep goes.
    pub folder: PathBuf,
}

#[derive(Deserialize)]
struct Metadata {
    workspace_root: PathBuf,
    target_directory: PathBuf,
}

impl Cargo {
    pub fn new(subcommand: &'static str, arguments: &[OsString]) -> Result<Self> {
        let mut arguments = CargoArguments::new(arguments);
        let overrides = arguments.take("--config");
        let manifest = match arguments.take("--manifest-path").pop() {
            Some(manifest) => path::absolute(manifest).context("--manifest-path")?,
            None => nearest_manifest()?,
        };
        let metadata = metadata(&manifest, &overrides)?;
        let target = arguments.take("--target-dir").pop().map_or(Ok(metadata.target_directory), path::absolute);
        let folder = target.context("--target-dir")?.join("stats");
        create_ignored(&folder).with_context(|| format!("{}: cannot create the folder", folder.display()))?;
        let config = Config::load(&overrides);
        Ok(Self { subcommand, overrides, config, arguments, manifest, workspace: metadata.workspace_root, folder })
    }

    /// The command for the working tree.
    pub fn command(&self) -> Command {
        self.command_for(&self.manifest, &self.folder, &self.arguments)
    }

    /// The command for any copy of the sources. The working directory, and so Cargo's configuration, stays the same.
    pub fn command_for(&self, manifest: &Path, target: &Path, arguments: &CargoArguments) -> Command {
        let mut cargo = cargo(self.subcommand, manifest, &self.overrides);
        cargo.arg("--target-dir").arg(target);
        if self.config.sets_build_dir() {
            // Two copies of a workspace in one build folder would be taken for each other.
            cargo.arg("--config").arg(format!("build.build-dir={}", toml::Value::from(&*target.to_string_lossy())));
        }
        switch::for_cargo(&mut cargo, &self.config);
        cargo.args(&arguments.options).args(&arguments.workload);
        cargo
    }

    /// The root of the workspace that `manifest` is in.
    pub fn workspace_of(&self, manifest: &Path) -> Result<PathBuf> {
        Ok(metadata(manifest, &self.overrides)?.workspace_root)
    }

    pub fn package_folder(&self) -> &Path {
        self.manifest.parent().unwrap_or(&self.workspace)
    }

    pub fn name(&self) -> String {
        format!("cargo {}", self.subcommand)
    }
}

fn cargo(subcommand: &str, manifest: &Path, overrides: &[OsString]) -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.arg(subcommand).arg("--manifest-path").arg(manifest);
    for value in overrides {
        cargo.arg("--config").arg(value);
    }
    cargo
}

fn metadata(manifest: &Path, overrides: &[OsString]) -> Result<Metadata> {
    let mut cargo = cargo("metadata", manifest, overrides);
    let output = cargo.args(["--no-deps", "--format-version=1"]).stdin(Stdio::null()).output();
    let output = output.context("cannot start Cargo")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.trim().trim_start_matches("error: "));
    serde_json::from_slice(&output.stdout).context("cannot read the output of `cargo metadata`")
}

fn nearest_manifest() -> Result<PathBuf> {
    let here = env::current_dir().context("cannot find the working directory")?;
    here.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.is_file()).with_context(|| {
        format!("{}: no Cargo.toml here or above; pass --manifest-path, or use `cargo stats exec`", here.display())
    })
}

/// The folder stays out of `git status` even where the target folder is not ignored.
fn create_ignored(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    let rules = folder.join(".gitignore");
    if rules.exists() { Ok(()) } else { fs::write(rules, "*\n") }
}
