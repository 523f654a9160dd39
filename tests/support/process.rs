//! Runs programs and collects what they print.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// A built program, in a folder of its own that is removed on drop.
pub struct Program {
    path: PathBuf,
    folder: TempDir,
}

impl Program {
    pub(super) fn new(path: PathBuf, folder: TempDir) -> Self {
        Self { path, folder }
    }

    /// The executable.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Where the program finds a relative path.
    pub fn file(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// A command that runs the program in its folder, with no report asked for.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        command.current_dir(&self.folder).without_report_variables();
        command
    }
}

/// What a finished process printed.
#[derive(Debug)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
}

/// Test steps on a [`Command`].
pub trait Run {
    /// Runs to the end, and fails the test on any other exit code.
    fn exits_with(&mut self, code: i32) -> Output;

    /// Drops the library's variables, which the tests may have inherited.
    fn without_report_variables(&mut self) -> &mut Self;

    /// Runs to the end, and fails the test unless the exit code is 0.
    #[track_caller]
    fn succeeds(&mut self) -> Output {
        self.exits_with(0)
    }
}

impl Run for Command {
    #[track_caller]
    fn exits_with(&mut self, code: i32) -> Output {
        let output = self.output().unwrap_or_else(|error| panic!("{self:?}: {error}"));
        let stdout = String::from_utf8(output.stdout).unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{self:?}\n{stderr}");
        Output { stdout, stderr }
    }

    fn without_report_variables(&mut self) -> &mut Self {
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("RUST_STATS") || text.starts_with("RUST_REMARKS") {
                self.env_remove(&name);
            }
        }
        self
    }
}
