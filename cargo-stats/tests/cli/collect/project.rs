//! A scratch package, in a Git repository if need be.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

pub const RUNTIME: &str = concat!("stats-runtime = { path = '", env!("CARGO_MANIFEST_DIR"), "/../stats-runtime' }");

/// Declares `HITS`, which is better higher, and `DEPTH`.
pub const STATISTICS: &str = r#"
#[stats_runtime::statistic(group = "t", better = higher)]
pub static HITS: stats_runtime::Counter;
#[stats_runtime::statistic(group = "t")]
pub static DEPTH: stats_runtime::Max;
"#;

pub struct Project {
    pub sandbox: Sandbox,
    /// Where commands run, within the sandbox.
    pub folder: &'static str,
    /// Cargo takes packages of one name for each other, and builds in one target folder wait for each other anyway.
    _turn: MutexGuard<'static, ()>,
}

impl Project {
    pub fn empty() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // A run of the tests that was killed has left its last project behind, which would still own the folder.
        _ = std::fs::remove_file(shared_target().join("stats/owner"));
        Self { sandbox: Sandbox::new(), folder: "", _turn }
    }

    /// A program with `STATISTICS`, whose `main` has this body.
    pub fn new(body: &str) -> Self {
        let project = Self::empty();
        project.package("", "app", RUNTIME);
        project.main(body);
        project
    }

    /// `rest` follows `[dependencies]`.
    pub fn package(&self, folder: &str, name: &str, rest: &str) {
        let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{rest}\n");
        self.write(&format!("./{folder}/Cargo.toml"), &manifest);
    }

    pub fn main(&self, body: &str) {
        self.write("src/main.rs", &format!("{STATISTICS}\nfn main() {{ {body} }}\n"));
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.sandbox.path().join(self.folder).join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        self.sandbox.write(&format!("./{}/{name}", self.folder), text);
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Starts from the workspace's versions of dependencies, which are sure to have been downloaded.
    pub fn seed_lock(&self) {
        if !self.path("Cargo.lock").exists() {
            self.write("Cargo.lock", include_str!("../../../../Cargo.lock"));
        }
    }

    /// `cargo stats`, with `line` split at spaces.
    pub fn command(&self, line: &str) -> Command {
        self.seed_lock();
        let mut command = self.sandbox.command(&line.split_whitespace().collect::<Vec<_>>());
        self.isolate(&mut command);
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    pub fn cargo(&self, line: &str) -> Command {
        self.seed_lock();
        let mut cargo = Command::new(env!("CARGO"));
        self.isolate(cargo.args(line.split_whitespace()));
        cargo
    }

    /// The output of a Git command that must succeed.
    pub fn git(&self, line: &str) -> String {
        Outcome::of(&mut self.git_command(line)).exits(0).stdout
    }

    pub fn git_command(&self, line: &str) -> Command {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]);
        self.isolate(git.args(line.split_whitespace()));
        git
    }

    /// Commits everything, with a lock file that is up to date.
    pub fn commit(&self) {
        Outcome::of(&mut self.cargo("update --workspace")).exits(0);
        if !self.path("").ancestors().take(2).any(|folder| folder.join(".git").exists()) {
            self.git("init");
        }
        self.git("add --all :/");
        self.git("commit --allow-empty --message=change");
    }

    fn isolate(&self, command: &mut Command) {
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| name.ends_with("RUSTFLAGS") || name.starts_with("GIT_")) {
                command.env_remove(name);
            }
        }
        command.current_dir(self.path("")).env("CARGO_TARGET_DIR", shared_target());
        command.env("XDG_CACHE_HOME", std::env::temp_dir().join("cargo-stats-tests"));
        command.envs([("CARGO_NET_OFFLINE", "true"), ("CARGO_TERM_COLOR", "never"), ("CARGO_INCREMENTAL", "0")]);
        command.envs([("CARGO_PROFILE_DEV_DEBUG", "0"), ("GIT_CONFIG_GLOBAL", "/dev/null")]);
    }
}

pub fn shared_target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("collect")
}

/// The entry for a statistic in a record.
#[track_caller]
pub fn entry(record: &str, name: &str) -> Value {
    let record: Value = serde_json::from_str(record).unwrap();
    record["statistics"].as_array().unwrap().iter().find(|entry| entry["name"] == name).unwrap().clone()
}

/// The flat JSON that a successful command printed, and nothing else.
#[track_caller]
pub fn json(outcome: Outcome) -> Value {
    serde_json::from_str(&outcome.exits(0).stdout).unwrap()
}
