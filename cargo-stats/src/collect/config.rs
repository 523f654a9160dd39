//! Which keys Cargo's configuration sets. What they add up to is left to Cargo, as is any complaint about them.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};

#[derive(Default)]
pub struct Config {
    sources: Vec<Table>,
    files: BTreeSet<PathBuf>,
}

impl Config {
    /// Reads the files that apply in the working directory, and the values of `--config`.
    pub fn load(overrides: &[OsString]) -> Self {
        let mut config = Self::default();
        let here = env::current_dir().unwrap_or_default();
        let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
        for folder in here.ancestors().map(|folder| folder.join(".cargo")).chain(home) {
            let old_name = folder.join("config");
            config.read(&if old_name.exists() { old_name } else { folder.join("config.toml") });
        }
        for value in overrides {
            match Path::new(value) {
                file if file.exists() => config.read(file),
                _ => config.parse(&value.to_string_lossy(), &here),
            }
        }
        config
    }

    fn read(&mut self, file: &Path) {
        if fs::canonicalize(file).is_ok_and(|file| self.files.insert(file)) {
            self.parse(&fs::read_to_string(file).unwrap_or_default(), file.parent().unwrap_or(file));
        }
    }

    fn parse(&mut self, text: &str, folder: &Path) {
        let Ok(source) = text.parse::<Table>() else { return };
        for include in source.get("include").and_then(Value::as_array).into_iter().flatten() {
            if let Some(path) = include.get("path").unwrap_or(include).as_str() {
                self.read(&folder.join(path));
            }
        }
        self.sources.push(source);
    }

    /// The triple or `cfg(…)` of each `[target]` table that has rustflags.
    pub fn targets_with_rustflags(&self) -> BTreeSet<&str> {
        let has_flags = |table: &Value| match table.get("rustflags") {
            Some(Value::String(flags)) => !flags.trim().is_empty(),
            Some(Value::Array(flags)) => !flags.is_empty(),
            _ => false,
        };
        let tables = self.sources.iter().filter_map(|source| source.get("target")?.as_table()).flatten();
        tables.filter(|(_, table)| has_flags(table)).map(|(target, _)| target.as_str()).collect()
    }

    pub fn sets_build_dir(&self) -> bool {
        let sets_it = |source: &Table| source.get("build").is_some_and(|build| build.get("build-dir").is_some());
        env::var_os("CARGO_BUILD_BUILD_DIR").is_some() || self.sources.iter().any(sets_it)
    }
}
