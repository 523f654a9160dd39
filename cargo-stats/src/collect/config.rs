//! Which keys Cargo's configuration sets. What they add up to is left to Cargo, as is any complaint about them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};

#[derive(Default)]
pub struct Config {
    /// The one that takes precedence comes first.
    pub sources: Vec<ConfigSource>,
    pub files: BTreeSet<PathBuf>,
}

pub struct ConfigSource {
    pub table: Table,
    /// What its paths are relative to.
    pub root: PathBuf,
    /// It is from `--config`, and so comes before variables.
    pub is_override: bool,
}

impl ConfigSource {
    pub fn get(&self, table: &str, key: &str) -> Option<&Value> {
        self.table.get(table)?.get(key)
    }

    /// The entries of one of its tables.
    pub fn entries(&self, table: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.table.get(table).and_then(Value::as_table).into_iter().flatten()
    }
}

impl Config {
    /// Reads the values of `--config`, and the files that apply in the folder `here`.
    pub fn load(here: &Path, overrides: &[OsString]) -> Self {
        let mut config = Self::default();
        for value in overrides.iter().rev() {
            match here.join(value) {
                file if file.exists() => config.read(&file, true),
                _ => config.parse(&value.to_string_lossy(), here, here, true),
            }
        }
        for folder in here.ancestors().map(|folder| folder.join(".cargo")).chain(cargo_home()) {
            config.read_folder(&folder);
        }
        config
    }

    /// The configuration in one `.cargo` folder, with the files that it includes.
    pub fn of_folder(folder: &Path) -> Self {
        let mut config = Self::default();
        config.read_folder(folder);
        config
    }

    fn read_folder(&mut self, folder: &Path) {
        let old_name = folder.join("config");
        self.read(&if old_name.exists() { old_name } else { folder.join("config.toml") }, false);
    }

    fn read(&mut self, file: &Path, is_override: bool) {
        if file.exists() && !self.files.iter().any(|known| same_file::is_same_file(known, file).unwrap_or(true)) {
            self.files.insert(file.into());
            let folder = file.parent().unwrap_or(file);
            let text = fs::read_to_string(file).unwrap_or_default();
            self.parse(&text, folder, folder.parent().unwrap_or(folder), is_override);
        }
    }

    fn parse(&mut self, text: &str, folder: &Path, root: &Path, is_override: bool) {
        let Ok(table) = text.parse::<Table>() else { return };
        let includes = table.get("include").and_then(Value::as_array).cloned().unwrap_or_default();
        self.sources.push(ConfigSource { table, root: root.into(), is_override });
        for path in includes.iter().rev().filter_map(|include| include.get("path").unwrap_or(include).as_str()) {
            self.read(&folder.join(path), is_override);
        }
    }

    /// The triple or `cfg(…)` of each `[target]` table that has rustflags.
    pub fn targets_with_rustflags(&self) -> BTreeSet<&str> {
        let tables = self.sources.iter().flat_map(|source| source.entries("target"));
        let with_flags = tables.filter(|(_, table)| table.get("rustflags").is_some_and(|it| !words(it).is_empty()));
        with_flags.map(|(target, _)| target.as_str()).collect()
    }

    /// Whether nightly's `target-applies-to-host` keeps our switch from the host.
    pub fn keeps_host_apart(&self) -> bool {
        self.sources.iter().find_map(|source| source.table.get("target-applies-to-host")?.as_bool()) == Some(false)
    }

    /// The value of a key that is a path, wherever it is set.
    pub fn path(&self, table: &str, key: &str) -> Option<PathBuf> {
        let first = self.sources.iter().find_map(|source| Some((source, source.get(table, key)?.as_str()?)));
        let variable =
            env::var_os(variable(&[table, key])).filter(|_| first.is_none_or(|(source, _)| !source.is_override));
        variable.and_then(|path| std::path::absolute(path).ok()).or(first.map(|(source, path)| source.root.join(path)))
    }
}

/// The name of the variable that stands for a key.
pub fn variable(key: &[&str]) -> String {
    format!("CARGO_{}", key.join("_").to_uppercase().replace(['-', '.'], "_"))
}

/// The words of a setting that may be a string or an array.
pub fn words(value: &Value) -> Vec<&str> {
    let items = value.as_array().into_iter().flatten().filter_map(Value::as_str);
    items.chain(value.as_str().unwrap_or_default().split_whitespace()).collect()
}

/// The places where we may keep files from one command to the next, best first. They need not exist.
pub fn our_cache_folders() -> impl Iterator<Item = PathBuf> {
    let usual = env::home_dir().map(|home| home.join(".cache"));
    let folders = [env::var_os("XDG_CACHE_HOME").map(PathBuf::from), usual, cargo_home()];
    folders.into_iter().flatten().filter(|folder| folder.is_absolute()).map(|folder| folder.join("cargo-stats"))
}

pub fn cargo_home() -> Option<PathBuf> {
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    std::path::absolute(home?).ok()
}
