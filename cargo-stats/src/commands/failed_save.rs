//! Marks the file of `--save` as outdated if the command ends in an error before it has saved there.
//!
//! Otherwise a gate could take the numbers of an earlier run for this one's. It reads the command line by itself, since
//! the error may be that the line cannot be parsed.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};

use crate::baseline;
use crate::collect::arguments::CargoArguments;
use crate::input::files::is_within;

/// The file that a command line is to save to.
pub struct IntendedSave(PathBuf);

impl IntendedSave {
    /// `None` if the line has no `--save`, or also reads the file, as `--against a.toml --save a.toml` does. That file is
    /// meant to hold an earlier run.
    pub fn of(line: &[OsString]) -> Option<Self> {
        let [_, subcommand, words @ ..] = line else { return None };
        let mut words = CargoArguments::new(words);
        // The path is made absolute now, since `--workload` changes the working directory.
        let file = path::absolute(words.take("--save").pop()?).ok()?;
        let read = match subcommand.to_str()? {
            "run" | "test" | "exec" => words.take("--against"),
            "show" => [words.options, words.workload].concat(),
            _ => return None,
        };
        (!read.iter().any(|source| is_within(&file, Path::new(source)))).then_some(Self(file))
    }

    pub fn note_failure(&self, error: &anyhow::Error) {
        if !baseline::has_saved() {
            baseline::mark_as_outdated(&self.0, error);
        }
    }
}
