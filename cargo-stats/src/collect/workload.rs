//! A program that is ready to run, any number of times.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use crate::dataset::exchange;

/// The runtime writes no record if it sees these, taking itself to be part of a build. So they are not passed on.
const SIGNS_OF_A_BUILD: [&str; 3] = ["CARGO_CFG_TARGET_ARCH", "CARGO_CRATE_NAME", "CARGO_MAKEFLAGS"];

/// These would send the report elsewhere, or change what it has.
const REPORT_VARIABLES: [&str; 10] = [
    exchange::SWITCH,
    exchange::CASE,
    exchange::DIR,
    exchange::FILE,
    exchange::FILTER,
    exchange::TIME_IS_UP,
    exchange::TEST,
    exchange::LIBTEST_FILE,
    exchange::NEXTEST_TEST,
    exchange::NEXTEST_TRY,
];

#[derive(Clone, Default)]
pub struct Workload {
    /// What messages call it.
    pub name: String,
    /// The revision that it was built from, unless that is the working tree.
    pub revision: Option<String>,
    /// The program, and the arguments that are not the user's.
    pub words: Vec<OsString>,
    pub arguments: Vec<OsString>,
    /// Its whole environment. Nothing else is inherited.
    pub variables: BTreeMap<OsString, OsString>,
    /// Where it runs, if not here.
    pub folder: Option<PathBuf>,
    pub exit_codes: ExitCodes,
}

/// The exit code of the last run on each input. Without `--each`, the input's name is empty. Clones share one table.
#[derive(Clone, Default)]
pub struct ExitCodes(Arc<Mutex<BTreeMap<String, Option<i32>>>>);

impl ExitCodes {
    pub fn note(&self, input: &str, code: Option<i32>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(input.into(), code);
    }

    pub fn of(&self, input: &str) -> Option<i32> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner).get(input)?
    }
}

impl Workload {
    /// With this process's variables, less those that would change what is counted.
    pub fn new(name: String, program: OsString) -> Self {
        let is_ours = |name: &str| REPORT_VARIABLES.contains(&name) || SIGNS_OF_A_BUILD.contains(&name);
        let variables = env::vars_os().filter(|(name, _)| !name.to_str().is_some_and(is_ours)).collect();
        Self { name, words: vec![program], variables, ..Self::default() }
    }

    pub fn push(&mut self, words: impl IntoIterator<Item = impl Into<OsString>>) {
        self.words.extend(words.into_iter().map(Into::into));
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).args(&self.arguments).env_clear().envs(&self.variables);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        command
    }
}
