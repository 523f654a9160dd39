//! `cargo run` and `cargo test`, with statistics on and in a target folder of their own.

use std::ffi::OsString;
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Workload;
use super::arguments::CargoArguments;
use super::config::Config;
use super::lock::lock;

/// How to call Cargo on one copy of the sources.
#[derive(Clone)]
pub struct Cargo {
    pub subcommand: &'static str,
    /// Cargo itself, with its variables.
    pub program: Workload,
    /// Its working directory, which decides its configuration.
    pub here: PathBuf,
    /// The values of `--config`.
    pub overrides: Vec<OsString>,
    pub arguments: CargoArguments,
    /// The manifest that selects the default package.
    pub manifest: PathBuf,
    pub workspace: PathBuf,
    /// Where everything that we build or keep goes.
    pub folder: PathBuf,
}

#[derive(Deserialize)]
pub struct Metadata {
    pub workspace_root: PathBuf,
    target_directory: PathBuf,
}

impl Cargo {
    /// For the working tree.
    pub fn new(subcommand: &'static str, arguments: &[OsString]) -> Result<Self> {
        let mut arguments = CargoArguments::new(arguments);
        let here = env::current_dir().context("cannot find the working directory")?;
        let manifest = match arguments.take("--manifest-path").pop().or(arguments.take("-m").pop()) {
            Some(manifest) => path::absolute(manifest).context("--manifest-path")?,
            None => nearest_manifest(&here)?,
        };
        let program = Workload::new(format!("cargo {subcommand}"), env::var_os("CARGO").unwrap_or("cargo".into()));
        let (overrides, target) = (arguments.take("--config"), arguments.take("--target-dir").pop());
        let (workspace, folder) = Default::default();
        let cargo = Self { subcommand, program, here, overrides, arguments, manifest, workspace, folder };

        let Metadata { workspace_root: workspace, target_directory } = cargo.metadata()?;
        let target = target.map_or(Ok(target_directory), path::absolute).context("--target-dir")?;
        let folder = claim_folder(&target, &workspace)
            .with_context(|| format!("{}: cannot create the folder", target.join("stats").display()))?;
        Ok(Self { workspace, folder, ..cargo })
    }

    pub fn config(&self) -> Config {
        Config::load(&self.here, &self.overrides)
    }

    /// A subcommand that works in our folder.
    pub fn call(&self, subcommand: &str) -> Workload {
        let mut cargo = self.call_anywhere(subcommand);
        cargo.push([Path::new("--target-dir"), &self.folder]);
        if self.config().path("build", "build-dir").is_some() {
            // Two copies of a workspace in one build folder would be taken for each other.
            cargo
                .push(["--config", &format!("build.build-dir={}", toml::Value::from(&*self.folder.to_string_lossy()))]);
        }
        cargo
    }

    fn call_anywhere(&self, subcommand: &str) -> Workload {
        let mut cargo = Workload { folder: Some(self.here.clone()), ..self.program.clone() };
        cargo.push([subcommand.as_ref(), "--manifest-path".as_ref(), self.manifest.as_os_str()]);
        cargo.push(self.overrides.iter().flat_map(|value| ["--config".as_ref(), &**value]));
        cargo
    }

    pub fn metadata(&self) -> Result<Metadata> {
        let mut cargo = self.call_anywhere("metadata");
        cargo.push(["--no-deps", "--format-version=1"]);
        cargo.push(self.arguments.clone().take("-Z").into_iter().flat_map(|flag| ["-Z".into(), flag]));
        serde_json::from_slice(&output(&cargo)?).context("cannot read the output of `cargo metadata`")
    }

    pub fn package_folder(&self) -> &Path {
        self.manifest.parent().unwrap_or(&self.workspace)
    }
}

/// Of a call that has nothing to tell the user unless it fails.
pub fn output(cargo: &Workload) -> Result<Vec<u8>> {
    let output = cargo.command().stdin(Stdio::null()).output().context("cannot start Cargo")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.trim().trim_start_matches("error: "));
    Ok(output.stdout)
}

fn nearest_manifest(here: &Path) -> Result<PathBuf> {
    here.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.is_file()).with_context(|| {
        format!("{}: no Cargo.toml here or above; pass --manifest-path, or use `cargo stats exec`", here.display())
    })
}

/// `stats`, or `stats/2` and so on if workspaces share the target folder: Cargo would take one's build for another's.
fn claim_folder(target: &Path, workspace: &Path) -> io::Result<PathBuf> {
    let first = target.join("stats");
    let _claiming = lock(&first.join("owner.lock"), "another run")?;
    // It stays out of `git status` even where the target folder is not ignored.
    fs::write(first.join(".gitignore"), "*\n")?;
    let folder = |number: usize| if number == 1 { first.clone() } else { first.join(number.to_string()) };
    let owners: Vec<_> = (1..).map_while(|number| fs::read_to_string(folder(number).join("owner")).ok()).collect();
    let ours = workspace.to_string_lossy();
    let index = owners.iter().position(|owner| *owner == ours);
    let index = index.or_else(|| owners.iter().position(|owner| !Path::new(owner).exists())).unwrap_or(owners.len());
    fs::create_dir_all(folder(index + 1))?;
    fs::write(folder(index + 1).join("owner"), &*ours)?;
    Ok(folder(index + 1))
}
