//! `cargo run` and `cargo test`, with statistics on and in a target folder of their own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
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
use crate::console;

/// The folder, within ours, for the builds without statistics.
pub const SHIPPED: &str = "shipped";

/// The folder for the build of a copy of the working tree. It is beside `base`, and its name is as long.
pub const COPY: &str = "copy";

/// How to call Cargo on one copy of the sources.
#[derive(Clone, Default)]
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
    /// The `folder` of the other side, in a comparison with a revision.
    pub other_side: PathBuf,
    /// False for the build that users ship.
    pub has_statistics: bool,
    /// Some variable names a file of this side's own, which a dependency's build script may read.
    pub has_own_variables: bool,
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
    pub targets: Vec<CargoTarget>,
    dependencies: Vec<Dependency>,
    features: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
pub struct CargoTarget {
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
        let overrides = arguments.take("--config");
        let target = arguments.take("--target-dir").pop();
        let cargo =
            Self { subcommand, program, here, overrides, arguments, manifest, has_statistics: true, ..Self::default() };

        let Metadata { workspace_root: workspace, target_directory, .. } = cargo.metadata()?;
        let target = target.map_or(Ok(target_directory), path::absolute).context("--target-dir")?;
        let (folder, lock) = claim_folder(&target, &workspace)
            .with_context(|| format!("{}: cannot create the folder", target.join("stats").display()))?;
        Ok(Self { workspace, other_side: folder.join("base"), folder, _lock: Some(lock.into()), ..cargo })
    }

    /// The settings for the build that users ship. It differs only in keeping the names of functions, which changes no
    /// instruction.
    pub fn without_statistics(&self) -> Result<Self> {
        // The two names are equally long, since a program takes more instructions to start from a longer path.
        let [folder, other_side] = ["work", "base"].map(|side| self.folder.join(SHIPPED).join(side));
        fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
        let mut shipped = Self { folder, other_side, has_statistics: false, ..self.clone() };
        shipped.overrides.push(format!("profile.{}.strip='debuginfo'", self.arguments.profile()).into());
        Ok(shipped)
    }

    /// After a build: false if the lock file shows that nothing depends on the runtime.
    pub fn may_have_runtime(&self) -> bool {
        let lock = self.config().path("resolver", "lockfile-path").unwrap_or_else(|| self.workspace.join("Cargo.lock"));
        fs::read_to_string(lock).map_or(true, |lock| names_runtime(&lock))
    }

    /// The version of the rustc that it builds with.
    pub fn compiler(&self) -> Result<String> {
        let is_path = |path: &PathBuf| path.is_file();
        let configured = || Some(self.config().path("build", "rustc").filter(is_path)?.into());
        let rustc = self.program.variables.get(OsStr::new("RUSTC")).cloned().or_else(configured);
        compiler(Workload {
            words: vec![rustc.unwrap_or("rustc".into())],
            folder: Some(self.here.clone()),
            ..self.program.clone()
        })
    }

    /// Says which side is next, unless Cargo is told to be quiet.
    pub fn announce(&self, side: &str) {
        if !self.arguments.is_quiet() {
            console::note(format_args!(
                "running {side}{}",
                if self.has_statistics { "" } else { ", with statistics off" }
            ));
        }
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

    /// The metadata of the workspace's own packages.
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

    /// The user's target folder, which has ours.
    pub fn target_folder(&self) -> &Path {
        self.folder.ancestors().find(|it| it.ends_with("stats")).and_then(Path::parent).unwrap_or(&self.folder)
    }

    pub fn package_folder(&self) -> &Path {
        self.manifest.parent().unwrap_or(&self.workspace)
    }
}

pub fn names_runtime(lock_file: &str) -> bool {
    lock_file.contains("name = \"stats-runtime\"")
}

/// The version of a rustc.
pub fn compiler(mut rustc: Workload) -> Result<String> {
    rustc.push(["--version"]);
    Ok(String::from_utf8_lossy(&output(&rustc).context("cannot ask rustc for its version")?).trim().into())
}

/// Runs a command and returns its standard output. Its standard error is shown only if it fails.
pub fn output(cargo: &Workload) -> Result<Vec<u8>> {
    let output = cargo
        .command()
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot start {}", cargo.words[0].display()))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.trim().trim_start_matches("error: "));
    Ok(output.stdout)
}

fn nearest_manifest(here: &Path) -> Result<PathBuf> {
    here.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.is_file()).with_context(|| {
        format!("{}: no Cargo.toml here or above; pass --manifest-path, or use `cargo stats exec`", here.display())
    })
}

/// Chooses our folder: `stats`, or else `stats/2` and so on. Also returns the lock that keeps it ours until we exit.
///
/// Workspaces that share a target folder each get their own, or Cargo would take one's build for another's. Runs at the
/// same time do too, or one's build would replace the program that the other is running.
fn claim_folder(target: &Path, workspace: &Path) -> io::Result<(PathBuf, File)> {
    let first = target.join("stats");
    fs::create_dir_all(&first)?;
    // It stays out of `git status` even where the target folder is not ignored.
    fs::write(first.join(".gitignore"), "*\n")?;
    let folders =
        || (1..).map(|number: usize| if number == 1 { first.clone() } else { first.join(number.to_string()) });
    let ours = workspace.to_string_lossy();
    let owner = |folder: &Path| fs::read_to_string(folder.join("owner")).ok();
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
