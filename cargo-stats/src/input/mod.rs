//! Reads statistics from files, folders and standard input, and merges them. `docs/inputs.md` gives the rules.

pub mod files;
pub mod text;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use regex::Regex;
use stats_runtime::Snapshot;

#[derive(clap::Args, Clone, Default)]
#[group(id = "input")]
pub struct Options {
    /// In LLVM's formats, merge the keys that match by maximum, not by sum
    #[arg(long, value_name = "REGEX")]
    pub max: Vec<Regex>,
}

pub struct Loaded {
    pub snapshot: Snapshot,
    pub keys: Keys,
}

/// What follows the group in a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// From records and LLVM's JSON.
    ByName,
    /// From LLVM's text, which has no names.
    ByDescription,
    Both,
}

/// The error when the input is sound but holds no statistics. Test for it with `error.is::<NoData>()`.
#[derive(Debug)]
pub struct NoData(String);

impl fmt::Display for NoData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for NoData {}

/// Merges every report in `paths`, and warns of what may make the total misleading.
pub fn load(paths: &[PathBuf], _options: &Options) -> Result<Loaded> {
    let files = files::find(paths, |path| path.extension().is_some_and(|extension| extension == "json"))?;
    if files.is_empty() {
        return Err(NoData("no statistics were found".into()).into());
    }
    let mut snapshot = Snapshot::default();
    for path in files {
        snapshot.merge(&serde_json::from_reader(text::open(&path)?).with_context(|| files::name(&path))?);
    }
    Ok(Loaded { snapshot, keys: Keys::ByName })
}
