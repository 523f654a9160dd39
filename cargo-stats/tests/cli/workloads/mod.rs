//! `.config/stats.toml`, and the commands that run its workloads.

mod built;
mod mistakes;
mod running;
mod since;

use std::process::Command;

use crate::support::{Outcome, Sandbox};

/// Each input is the JSON that its run reports, so these tests need no build.
const COPYING: &str = r#"command = "exec"
args = ["sh", "-c", 'cp "$0" "$RUST_STATS_DIR/out.json"', "{}"]
"#;

/// A repository whose first commit, on `main`, has the workload `corpus` and its baseline.
struct Team(Sandbox);

impl Team {
    fn new() -> Self {
        let team = Self(Sandbox::new());
        team.git("init --initial-branch=main");
        team.configure("");
        team.set("a", 100, 10);
        team.set("b", 200, 20);
        team.run("save").exits(0);
        team.commit();
        team
    }

    /// `more` follows the workload's keys, which end at line 7.
    fn configure(&self, more: &str) {
        let keys = "each = ['corpus']\nbaseline = 'stats.toml'\nlower = 'bytes'\nhigher = 'folds'";
        self.0.write(".config/stats.toml", format!("[workload.corpus]\n{COPYING}{keys}\n{more}\n"));
    }

    fn edit(&self, file: &str, old: &str, new: &str) {
        assert!(self.0.read(file).contains(old), "{old}");
        self.0.write(file, self.0.read(file).replace(old, new));
    }

    fn set(&self, input: &str, bytes: u32, folds: u32) {
        self.0.write(&format!("corpus/{input}"), format!(r#"{{"bytes": {bytes}, "folds": {folds}}}"#));
    }

    fn remove(&self, file: &str) {
        std::fs::remove_file(self.0.path().join(file)).unwrap();
    }

    fn run(&self, line: &str) -> Outcome {
        self.run_in("", line)
    }

    fn run_in(&self, folder: &str, line: &str) -> Outcome {
        let words = shlex::split(line).unwrap();
        let mut command = self.0.command(&words.iter().map(String::as_str).collect::<Vec<_>>());
        Outcome::of(self.isolate(&mut command).current_dir(self.0.path().join(folder)))
    }

    fn git(&self, line: &str) -> String {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(line.split(' '));
        Outcome::of(self.isolate(&mut git)).exits(0).stdout
    }

    fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty --message=change");
    }

    /// Saves, and returns the summary that a reviewer would see.
    #[track_caller]
    fn review(&self) -> Outcome {
        self.run("save").exits(0);
        self.run("check --since main").exits(0)
    }

    fn isolate<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
            command.env_remove(name);
        }
        command.current_dir(self.0.path()).env("GIT_CONFIG_GLOBAL", "/dev/null")
    }
}
