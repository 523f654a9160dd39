//! What a build compiled and ran, and the files that each step read, from Cargo's messages and rustc's `.d` files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::Deserialize;
use walkdir::WalkDir;

use crate::collect::cargo::{COPY, Cargo, CargoTarget, SHIPPED};
use crate::collect::config::cargo_home;
use crate::collect::test_inputs::{Binary, binary_name};

/// A crate that was compiled, or a build script that was run.
pub struct BuildUnit {
    pub package: String,
    pub manifest: PathBuf,
    /// A file that it made, and that no other unit makes. For a crate, this is rustc's `.d` file.
    pub output: PathBuf,
    pub inputs: BTreeSet<PathBuf>,
    /// Cargo kept it from an earlier build.
    pub is_reused: bool,
    /// It is a crate of a path dependency, or of the workspace.
    pub is_by_path: bool,
    /// It is a build script or macro of a path dependency, which may read files without saying so.
    pub is_opaque: bool,
}

impl BuildUnit {
    /// Whether `env!` has given it a variable with this text. `OUT_DIR` is left out, as it mostly serves to include code.
    pub fn has_read_variable_with(&self, text: &str) -> bool {
        let list = fs::read_to_string(&self.output).unwrap_or_default();
        let mut variables = list.lines().filter_map(|line| line.strip_prefix("# env-dep:")?.split_once('='));
        variables.any(|(name, value)| name != "OUT_DIR" && value.contains(text))
    }
}

/// As [`BuildUnit`], for a package that Cargo downloaded.
pub struct Download {
    /// A file that it made.
    pub output: PathBuf,
    pub is_reused: bool,
    /// It is a run of a build script, which watches a file outside its package.
    pub reads_elsewhere: bool,
}

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum CargoMessage {
    CompilerArtifact {
        package_id: String,
        manifest_path: PathBuf,
        target: CargoTarget,
        filenames: Vec<PathBuf>,
        fresh: bool,
        executable: Option<PathBuf>,
        profile: CargoProfile,
    },
    BuildScriptExecuted {
        package_id: String,
        out_dir: PathBuf,
    },
}

#[derive(Deserialize)]
struct CargoProfile {
    /// The target was built to run its tests. A program is also built as it is, for integration tests to start.
    test: bool,
}

/// Reads the messages of a build that began at `start`.
pub fn read(messages: &str, cargo: &Cargo, start: SystemTime) -> Result<(Vec<BuildUnit>, Vec<Download>)> {
    let caches = cargo_home().map(|home| ["registry", "git"].map(|folder| home.join(folder)));
    let is_downloaded = |manifest: &Path| caches.iter().flatten().any(|folder| manifest.starts_with(folder));
    let lists = dependency_files(&cargo.folder);
    let mut units = Vec::new();
    let mut downloads = Vec::new();
    let mut manifests = BTreeMap::new();
    for message in messages.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        match message {
            CargoMessage::CompilerArtifact {
                package_id, manifest_path: manifest, target, filenames, fresh, ..
            } => {
                manifests.insert(package_id.clone(), manifest.clone());
                let Some(output) = filenames.first() else { continue };
                if is_downloaded(&manifest) {
                    downloads.push(Download { output: output.clone(), is_reused: fresh, reads_elsewhere: false });
                    continue;
                }
                let mut lists = lists.get(&target.name.replace('-', "_")).into_iter().flatten();
                let (list, inputs) =
                    lists.find_map(|list| Some((list, sources(list, &filenames)?))).with_context(|| {
                        format!(
                            "{}: cannot tell what it was built from; remove {}",
                            output.display(),
                            cargo.folder.display()
                        )
                    })?;
                let is_by_path = package_id.starts_with("path+");
                units.push(BuildUnit {
                    package: name(&package_id),
                    manifest,
                    output: list.clone(),
                    inputs: inputs.iter().map(|input| cargo.workspace.join(input)).collect(),
                    is_reused: fresh,
                    is_by_path,
                    is_opaque: is_by_path
                        && target.kind.iter().any(|kind| kind == "custom-build" || kind == "proc-macro"),
                });
            }
            CargoMessage::BuildScriptExecuted { package_id, out_dir } => {
                let Some(manifest) = manifests.get(&package_id).cloned() else { continue };
                // Cargo has two layouts.
                let mut logs = ["output", "run/stdout"].into_iter().map(|name| out_dir.with_file_name(name));
                let Some(output) = logs.find(|log| log.is_file()) else { continue };
                let inputs = watched(&String::from_utf8_lossy(&fs::read(&output)?), &manifest, &cargo.folder);
                let is_reused = output.metadata()?.modified()? < start;
                if is_downloaded(&manifest) {
                    let reads_elsewhere = inputs.iter().any(|input| !input.starts_with(manifest.with_file_name("")));
                    downloads.push(Download { output: output.clone(), is_reused, reads_elsewhere });
                    // The files of a download never change.
                    if !reads_elsewhere {
                        continue;
                    }
                }
                let (package, is_by_path, is_opaque) = (name(&package_id), false, false);
                units.push(BuildUnit { package, manifest, output, inputs, is_reused, is_by_path, is_opaque });
            }
        }
    }
    Ok((units, downloads))
}

/// Every file that a build has made or kept, and whether it is a program.
pub fn artifacts(messages: &str) -> BTreeMap<PathBuf, bool> {
    let mut artifacts = BTreeMap::new();
    for message in messages.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        if let CargoMessage::CompilerArtifact { filenames, executable, .. } = message {
            artifacts
                .extend(filenames.into_iter().map(|file| (file, false)).chain(executable.map(|file| (file, true))));
        }
    }
    artifacts
}

/// The test binaries of a build, by file name.
pub fn test_binaries(messages: &str) -> BTreeMap<String, Binary> {
    let binary = |message| {
        let CargoMessage::CompilerArtifact { package_id, manifest_path, target, executable, profile, .. } = message
        else {
            return None;
        };
        let own = &target.name;
        let (table, name) = binary_name(&name(&package_id), &target);
        let file = executable.filter(|_| profile.test)?.file_name()?.to_str()?.to_owned();
        // Cargo's messages do not say whether a target has a harness, so read its manifest.
        let manifest: toml::Table = fs::read_to_string(manifest_path).ok()?.parse().ok()?;
        let is_own = |entry: &&toml::Value| entry.get("name").and_then(toml::Value::as_str) == Some(own);
        let entry = manifest.get(table).and_then(|it| it.as_array().map_or(Some(it), |all| all.iter().find(is_own)));
        let has_harness = entry.and_then(|entry| entry.get("harness")?.as_bool()).unwrap_or(true);
        Some((file, Binary { name, has_harness }))
    };
    messages.lines().filter_map(|line| binary(serde_json::from_str(line).ok()?)).collect()
}

/// From `URL#name@version`, or `URL/name#version`.
fn name(package_id: &str) -> String {
    let (url, rest) = package_id.rsplit_once('#').unwrap_or((package_id, ""));
    let last_segment = || url.split('?').next()?.rsplit('/').next();
    rest.split_once('@').map(|(name, _)| name).or_else(last_segment).unwrap_or_default().into()
}

/// Whether a subfolder of our target folder can be skipped. Those of the base, of other workspaces and of incremental
/// state have none of this build's units.
pub fn is_apart(ours: &Path, path: &Path) -> bool {
    let is_other_build =
        path.join("owner").is_file() || ["base", COPY, SHIPPED].iter().any(|name| path == ours.join(name));
    path.ends_with("incremental") || is_other_build
}

/// All `.d` files in the target folder, by the name of their crate.
fn dependency_files(folder: &Path) -> BTreeMap<String, Vec<PathBuf>> {
    let walk = WalkDir::new(folder).min_depth(1).into_iter();
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for entry in walk.filter_entry(|entry| !(entry.file_type().is_dir() && is_apart(folder, entry.path()))).flatten() {
        if let Some(stem) = entry.file_name().to_str().and_then(|name| name.strip_suffix(".d")) {
            files.entry(stem.split('-').next().unwrap_or(stem).into()).or_default().push(entry.into_path());
        }
    }
    files
}

/// The sources that rustc lists in a `.d` file, if that is about one of `outputs`.
fn sources(list: &Path, outputs: &[PathBuf]) -> Option<Vec<String>> {
    let text = fs::read_to_string(list).ok()?;
    let lines = || text.lines().filter(|line| !line.starts_with('#'));
    // By name, since the folder may have been moved or linked since.
    let made = lines().filter_map(|line| Some(list.with_file_name(Path::new(line.split_once(": ")?.0).file_name()?)));
    let is_about = made.into_iter().any(|made| outputs.iter().any(|output| is_copy(&made, output)));
    let sources: Vec<_> = lines().filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " "))).collect();
    (is_about && !sources.is_empty()).then_some(sources)
}

/// Whether two paths hold the same artifact. Cargo hard-links its final outputs, or on some systems copies them.
fn is_copy(made: &Path, output: &Path) -> bool {
    let look = |file: &Path| file.metadata().ok().map(|it| (it.len(), it.modified().ok()));
    same_file::is_same_file(made, output).unwrap_or(false)
        || look(made).is_some_and(|it| Some(it) == look(output) && it.0 > 0)
}

/// The files that a build script asks Cargo to watch.
fn watched(log: &str, manifest: &Path, target: &Path) -> BTreeSet<PathBuf> {
    let paths = log
        .lines()
        .filter_map(|line| line.strip_prefix("cargo:")?.trim_start_matches(':').strip_prefix("rerun-if-changed="));
    let is_ours = |folder: &Path| {
        folder.ends_with(".git") || same_file::is_same_file(folder, target.parent().unwrap_or(target)).unwrap_or(false)
    };
    let walks = paths.map(|path| WalkDir::new(manifest.with_file_name("").join(path.trim())).follow_links(true));
    let entries =
        walks.flat_map(|walk| walk.into_iter().filter_entry(|it| !(it.file_type().is_dir() && is_ours(it.path()))));
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}
