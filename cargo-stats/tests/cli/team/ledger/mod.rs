//! Which `Stats-Accept:` lines are in force, after reverts, cherry-picks, merges and squashes.

mod copies;
#[cfg(unix)]
mod hook;
mod property;
mod reverts;

use std::cell::Cell;
use std::collections::BTreeMap;

use crate::collect::project::Project;
use crate::support::Outcome;

const PASSES: usize = 24;
/// The pass that makes the loss which no line is for.
const ELSEWHERE: usize = PASSES - 1;

/// A repository whose program counts 1,000, less the loss of each pass in one file. The tag `base` is its first commit.
///
/// Passes are two lines apart, so that Git merges their changes, while each is in the context of its neighbours.
struct History {
    project: Project,
    /// Each commit is written in a second of its own.
    clock: Cell<u64>,
}

impl History {
    fn new() -> Self {
        let losses = r#"include_str!("passes").lines().filter_map(|it| it.split(' ').nth(2)?.parse::<u64>().ok())"#;
        let project = Project::without_runtime(&format!("HITS.add(1000 - {losses}.sum::<u64>());"));
        project.write("src/passes", &(0..PASSES).map(|pass| format!("pass{pass} loses 0\n.\n")).collect::<String>());
        project.commit();
        project.git("branch --move main");
        project.git("tag base");
        Self { project, clock: Cell::new(1_600_000_000) }
    }

    /// Runs Git commands, which `; ` separates.
    fn git(&self, lines: &str) -> String {
        lines.split("; ").map(|line| self.project.git(line)).collect()
    }

    /// Goes back to the first commit, with no branch but `main`.
    fn start_over(&self) {
        self.git("switch --force --force-create main base");
        for branch in self.git("branch --format=%(refname:short)").lines().filter(|branch| *branch != "main") {
            self.git(&format!("branch -D {branch}"));
        }
    }

    /// Changes the working tree.
    fn set(&self, pass: usize, loss: u64) {
        let (start, text) = (format!("pass{pass} "), self.project.read("src/passes"));
        let line =
            |line: &str| if line.starts_with(&start) { format!("{start}loses {loss}\n") } else { format!("{line}\n") };
        self.project.write("src/passes", &text.lines().map(line).collect::<String>());
    }

    /// The loss of each pass that has one.
    fn losses(&self, revision: &str) -> BTreeMap<usize, u64> {
        let text = self.git(&format!("show {revision}:src/passes"));
        let losses = text.lines().filter_map(|line| line.split(' ').nth(2)?.parse().ok());
        losses.enumerate().filter(|(_, loss)| *loss > 0).collect()
    }

    /// Returns the new commit's name.
    fn commit(&self, message: &str) -> String {
        self.clock.set(self.clock.get() + 1);
        self.project.write(".git/message", message);
        self.git(&format!("commit --all --allow-empty --file=.git/message --date={}", self.clock.get()));
        self.git("rev-parse HEAD").trim().into()
    }

    fn accept(&self, pass: usize, loss: u64) -> String {
        self.set(pass, loss);
        self.commit(&format!("Weaken pass {pass}\n\nStats-Accept: t.HITS={loss}"))
    }

    fn reword(&self, message: &str) {
        self.project.write(".git/message", message);
        self.git("commit --amend --allow-empty --file=.git/message");
    }

    /// Gates a working tree that is this much worse than the base.
    fn gate(&self, base: &str, loss: u64) -> Outcome {
        let [base_loss, head_loss] = [base, "HEAD"].map(|revision| self.losses(revision).values().sum::<u64>());
        self.set(ELSEWHERE, base_loss + loss - head_loss);
        let outcome = self.project.run(&format!("run --quiet --against {base}"));
        self.set(ELSEWHERE, 0);
        outcome
    }

    /// The lines in force accept just this much: a loss of 100 more fails, and the gate asks for 100.
    #[track_caller]
    fn accepts(&self, base: &str, loss: u64) -> Outcome {
        self.gate(base, loss + 100).exits(1).prints("\nStats-Accept: t.HITS=100\n")
    }
}
