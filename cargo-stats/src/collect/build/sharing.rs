//! Lets one side of a comparison use the dependencies that the other has compiled.
//!
//! Only downloaded packages are shared, since both sides read those from the same place. Their files are copied from one
//! target folder to the other, with Cargo's fingerprints. So Cargo itself decides whether a copy fits this side's lock
//! file, features, profile, flags and compiler, as it would after a target folder has been moved.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::{Context, Result};
use regex::Regex;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::receipts::hash;
use super::units::Download;
use crate::collect::cargo::Cargo;

const FILE: &str = "downloads";

/// Cargo puts this in the name of each file and folder of a unit.
pub static UNIT_ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[0-9a-f]{16}\b").expect("the pattern is valid"));

/// The units of downloaded packages that a target folder has, by id.
type Stock = BTreeMap<String, Making>;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Making {
    /// When it was compiled. The sides must not mix two compilations of one unit: rustc refuses a crate that was
    /// compiled against the other.
    when: SystemTime,
    /// A hash of the settings that Cargo's fingerprints may miss. `None` if the unit may have read this side's own
    /// files.
    settings: Option<u64>,
}

/// Before a build: copies what the other side has and this one lacks.
pub fn receive(cargo: &Cargo) -> Result<()> {
    let (Some(theirs), Some(settings)) = (read(&cargo.other_side), settings(cargo)) else { return Ok(()) };
    // If this side was built before and has no list, we do not know what it holds, so nothing is copied.
    let is_new = || (!cargo.folder.join("receipts").exists()).then(Stock::new);
    let Some(mut ours) = read(&cargo.folder).or_else(is_new) else { return Ok(()) };
    if theirs.iter().any(|(id, making)| ours.get(id).is_some_and(|own| own != making)) {
        return Ok(());
    }
    let wanted: Stock =
        theirs.into_iter().filter(|(id, it)| it.settings == Some(settings) && !ours.contains_key(id)).collect();
    if wanted.is_empty() {
        return Ok(());
    }
    copy_units(&cargo.other_side, &cargo.folder, &wanted.keys().map(|id| &**id).collect())
        .with_context(|| format!("{}: cannot copy the other side's dependencies there", cargo.folder.display()))?;
    ours.extend(wanted);
    write(&cargo.folder, &ours)
}

/// After a build: lists what it has made, for the other side.
pub fn offer(cargo: &Cargo, downloads: &[Download]) -> Result<()> {
    let mut stock = read(&cargo.folder).unwrap_or_default();
    let settings = settings(cargo);
    let when = SystemTime::now();
    for Download { output, is_reused, reads_elsewhere } in downloads {
        let path = output.to_string_lossy();
        let Some(id) = UNIT_ID.find_iter(&path).last().map(|id| id.as_str().to_owned()) else { continue };
        if *is_reused {
            stock.entry(id).or_insert(Making { when, settings: None });
        } else {
            stock.insert(id, Making { when, settings: settings.filter(|_| !reads_elsewhere) });
        }
    }
    write(&cargo.folder, &stock)
}

/// A hash of Cargo's configuration, or `None` if that names this side's own files. A build script may read a variable
/// without telling Cargo, so units are shared only between sides with the same hash.
fn settings(cargo: &Cargo) -> Option<u64> {
    let config = cargo.config();
    let names_own_files = config.sources.iter().any(|source| {
        let is_relative_tool = |(key, value): (&String, &toml::Value)| {
            key.starts_with("rustc") && value.as_str().is_some_and(|it| it.contains('/') && Path::new(it).is_relative())
        };
        source.entries("env").any(|(_, value)| value.get("relative").is_some())
            || source.entries("build").any(is_relative_tool)
    });
    let tables: Vec<_> = config.sources.iter().map(|source| source.table.to_string()).collect();
    (!names_own_files && !cargo.has_own_variables).then(|| hash(tables))
}

fn copy_units(from: &Path, to: &Path, ids: &BTreeSet<&str>) -> Result<()> {
    let mut entries = Vec::new();
    let mut walk = WalkDir::new(from).min_depth(1).into_iter();
    while let Some(entry) = walk.next().transpose()? {
        let name = entry.file_name().to_string_lossy();
        let id = UNIT_ID.find(&name);
        if id.is_some_and(|id| ids.contains(id.as_str())) {
            entries.push(entry.path().to_owned());
        }
        if entry.file_type().is_dir() && (id.is_some() || super::units::is_apart(from, entry.path())) {
            walk.skip_current_dir();
        }
    }
    // Fingerprints are copied last, since Cargo trusts any unit that has one.
    entries.sort_by_key(|path| path.iter().any(|part| part == ".fingerprint"));
    for entry in entries.iter().flat_map(|path| WalkDir::new(path).follow_root_links(false)) {
        let entry = entry?;
        copy(&entry, &to.join(entry.path().strip_prefix(from)?))?;
    }
    Ok(())
}

/// Cargo compares dates, so they are kept. A hard link would not do, as Cargo rewrites some files in place.
fn copy(entry: &walkdir::DirEntry, to: &Path) -> io::Result<()> {
    if entry.file_type().is_dir() {
        return fs::create_dir_all(to);
    }
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    let _ = fs::remove_file(to);
    #[cfg(unix)]
    if entry.path_is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(entry.path())?, to);
    }
    let mut source = File::open(entry.path())?;
    let mut copy = File::create(to)?;
    io::copy(&mut source, &mut copy)?;
    copy.set_modified(source.metadata()?.modified()?)?;
    copy.set_permissions(source.metadata()?.permissions())
}

fn read(folder: &Path) -> Option<Stock> {
    serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok()
}

fn write(folder: &Path, stock: &Stock) -> Result<()> {
    fs::write(folder.join(FILE), serde_json::to_vec(stock)?).with_context(|| folder.display().to_string())
}
