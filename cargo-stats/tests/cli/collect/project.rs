//! A scratch package, in a Git repository if need be.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::turn::Turn;
use crate::support::{Outcome, Sandbox};

pub const RUNTIME: &str = concat!("stats-runtime = { path = '", env!("CARGO_MANIFEST_DIR"), "/../stats-runtime' }");

/// Declares `HITS`, which is better higher, and `DEPTH`.
pub const STATISTICS: &str = r#"
#[stats_runtime::statistic(group = "t", better = higher)]
pub static HITS: stats_runtime::Counter;
#[stats_runtime::statistic(group = "t")]
pub static DEPTH: stats_runtime::Max;
"#;

/// A `HITS` that writes its own record, and so takes one `add`.
const STAND_IN: &str = r##"
struct Hits;
static HITS: Hits = Hits;
impl Hits {
    fn add(&self, amount: u64) {
        let record = r#"{"format": "stats-record", "version": 1, "processes": 1, "complete": true,
            "statistics": [{"group": "t", "name": "HITS", "kind": "counter", "value": N, "better": "higher"}]}"#;
        let file = std::env::var("RUST_STATS_DIR").unwrap() + "/1.json";
        std::fs::write(file, record.replace('N', &amount.to_string())).unwrap();
    }
}
"##;

pub struct Project {
    pub sandbox: Sandbox,
    /// Where commands run, within the sandbox.
    pub folder: &'static str,
    /// What `main` is written after.
    declarations: &'static str,
    turn: Turn,
}

impl Project {
    /// For packages that do not depend on the library.
    pub fn empty() -> Self {
        Self::building_in(Turn::plain())
    }

    /// The same, for packages that do.
    pub fn for_library() -> Self {
        Self::building_in(Turn::with_library())
    }

    fn building_in(turn: Turn) -> Self {
        let project = Self { sandbox: Sandbox::new(), folder: "", declarations: STATISTICS, turn };
        // A run of the tests that was killed has left its last project behind, which would still own the folder.
        _ = fs::remove_file(project.target().join("stats/owner"));
        project
    }

    /// A program with `STATISTICS`, whose `main` has this body.
    pub fn new(body: &str) -> Self {
        let project = Self::for_library();
        project.package("", "app", RUNTIME);
        project.main(body);
        project
    }

    /// The same with `STAND_IN`, for a test of the command alone that builds often, or where the library is not built.
    pub fn without_runtime(body: &str) -> Self {
        let project = Self { declarations: STAND_IN, ..Self::empty() };
        project.package("", "app", "");
        project.main(body);
        project
    }

    /// It has the dependencies that earlier projects have compiled.
    pub fn target(&self) -> PathBuf {
        self.turn.folder.clone()
    }

    /// `rest` follows `[dependencies]`.
    pub fn package(&self, folder: &str, name: &str, rest: &str) {
        assert!(self.turn.has_library || !rest.contains("stats-runtime"), "start with `Project::for_library`");
        let manifest = format!("[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n{rest}\n");
        self.write(&format!("./{folder}/Cargo.toml"), &manifest);
    }

    pub fn main(&self, body: &str) {
        self.write("src/main.rs", &format!("{}\nfn main() {{ {body} }}\n", self.declarations));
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

    /// `cargo stats`, with `line` split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.sandbox.command(&line.split_whitespace().collect::<Vec<_>>());
        self.isolate(&mut command);
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.command(line))
    }

    /// For a line that starts Cargo itself. That gets the folder of `cargo stats run`, whose builds have the same flags.
    pub fn around_cargo(&self, line: &str) -> Command {
        let mut command = self.command(line);
        command.env("CARGO_TARGET_DIR", self.target().join("stats"));
        command
    }

    pub fn run_around_cargo(&self, line: &str) -> Outcome {
        Outcome::of(&mut self.around_cargo(line))
    }

    pub fn cargo(&self, line: &str) -> Command {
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

    /// Makes a command run in this project, and keeps the settings of the machine out of it.
    pub fn isolate(&self, command: &mut Command) {
        for (name, _) in std::env::vars_os() {
            if name.to_str().is_some_and(|name| name.ends_with("RUSTFLAGS") || name.starts_with("GIT_")) {
                command.env_remove(name);
            }
        }
        command.current_dir(self.path("")).env("CARGO_TARGET_DIR", self.target()).env_remove("RUST_TEST_THREADS");
        command.env("XDG_CACHE_HOME", std::env::temp_dir().join("cargo-stats-tests"));
        // Offline, Cargo chooses among the versions that it has downloaded for the workspace.
        command.envs([("CARGO_NET_OFFLINE", "true"), ("CARGO_TERM_COLOR", "never"), ("CARGO_INCREMENTAL", "0")]);
        command.envs([("CARGO_PROFILE_DEV_DEBUG", "0"), ("GIT_CONFIG_GLOBAL", "/dev/null")]);
    }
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
