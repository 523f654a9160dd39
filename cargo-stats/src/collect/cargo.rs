//! `cargo run` and `cargo test`, with statistics on and in a target folder of their own.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Workload;
use super::arguments::CargoArguments;
use super::config::Config;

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
    /// Keeps other runs out of the folder.
    pub _lock: Option<Arc<File>>,
}

#[derive(Deserialize)]
pub struct Metadata {
    pub workspace_root: PathBuf,
    target_directory: PathBuf,
    pub packages: Vec<Package>,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    manifest_path: PathBuf,
    pub targets: Vec<Target>,
    dependencies: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
pub struct Target {
    pub name: String,
    pub kind: Vec<String>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    rename: Option<String>,
    optional: bool,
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
        let (workspace, folder, _lock) = Default::default();
        let cargo = Self { subcommand, program, here, overrides, arguments, manifest, workspace, folder, _lock };

        let Metadata { workspace_root: workspace, target_directory, .. } = cargo.metadata()?;
        let target = target.map_or(Ok(target_directory), path::absolute).context("--target-dir")?;
        let (folder, lock) = claim_folder(&target, &workspace)
            .with_context(|| format!("{}: cannot create the folder", target.join("stats").display()))?;
        Ok(Self { workspace, folder, _lock: Some(lock.into()), ..cargo })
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

    /// If the runtime is an optional dependency, a sentence with the features that turn it on.
    pub fn advice_on_features(&self) -> Option<String> {
        // Resolving must not change the lock file, and may need crates that are not downloaded.
        let packages = self.metadata_with(&["--locked", "--offline"]).or_else(|_| self.metadata()).ok()?.packages;
        let feature = |package: &Package| {
            let runtime = package.dependencies.iter().find(|it| it.optional && it.name == "stats-runtime")?;
            let name = runtime.rename.as_ref().unwrap_or(&runtime.name);
            let enables = |entry: &String| *entry == format!("dep:{name}") || entry.starts_with(&format!("{name}/"));
            let features = package.features.iter().filter(|(_, entries)| entries.iter().any(enables));
            let (feature, _) = features.min_by_key(|(_, entries)| entries.len())?;
            Some(if package.manifest_path == self.manifest {
                feature.clone()
            } else {
                format!("{}/{feature}", package.name)
            })
        };
        let features: Vec<_> = packages.iter().filter_map(feature).collect();
        (!features.is_empty())
            .then(|| format!("stats-runtime is optional: turn it on with `--features {}`", features.join(",")))
    }

    /// Of the workspace's own packages.
    pub fn metadata(&self) -> Result<Metadata> {
        self.metadata_with(&["--no-deps"])
    }

    fn metadata_with(&self, flags: &[&str]) -> Result<Metadata> {
        let mut cargo = self.call_anywhere("metadata");
        // Or Cargo would write to the user's target folder.
        cargo.variables.insert("CARGO_CACHE_RUSTC_INFO".into(), "0".into());
        cargo.push(flags.iter().chain(&["--format-version=1"]));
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

/// `stats`, or else `stats/2` and so on, and the lock that keeps it ours until we exit.
///
/// Workspaces that share a target folder get one each, or Cargo would take one's build for another's. So do runs at the
/// same time, or one's build would replace the other's program while that runs.
fn claim_folder(target: &Path, workspace: &Path) -> io::Result<(PathBuf, File)> {
    let first = target.join("stats");
    fs::create_dir_all(&first)?;
    // It stays out of `git status` even where the target folder is not ignored.
    fs::write(first.join(".gitignore"), "*\n")?;
    let folders =
        || (1..).map(|number: usize| if number == 1 { first.clone() } else { first.join(number.to_string()) });
    let (ours, owner) = (workspace.to_string_lossy(), |folder: &Path| fs::read_to_string(folder.join("owner")).ok());
    let is_free = |folder: &PathBuf| owner(folder).is_none_or(|owner| owner == ours || !Path::new(&owner).exists());
    let built_before =
        folders().take_while(|folder| folder.exists()).filter(|it| owner(it).is_some_and(|owner| owner == ours));
    for folder in built_before.chain(folders().filter(is_free)) {
        fs::create_dir_all(&folder)?;
        let lock = File::create(folder.join("run.lock"))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => continue,
            // As Cargo does, on a file system without locks.
            Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => {}
            other => other?,
        }
        if is_free(&folder) {
            fs::write(folder.join("owner"), &*ours)?;
            return Ok((folder, lock));
        }
    }
    unreachable!("there is always another number")
}
