//! The manual's `commit-msg` hook, run by Git.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use super::History;
use crate::support::Outcome;

#[test]
fn an_amended_commit_is_judged_as_a_whole() {
    let history = History::new();
    history.commit("Start");
    let program = env!("CARGO_BIN_EXE_cargo-stats");
    let hook = format!("#!/bin/sh\nexec '{program}' stats run --quiet --against HEAD --accept-from \"$1\"\n");
    history.project.write(".git/hooks/commit-msg", &hook);
    fs::set_permissions(history.project.path(".git/hooks/commit-msg"), fs::Permissions::from_mode(0o755)).unwrap();
    let commit = |options: &str| Outcome::of(&mut history.project.git_command(&format!("commit --all {options}")));

    history.accept(0, 1);
    history.set(0, 2);
    commit("--amend --no-edit").exits(1).says("The base is HEAD^").says("\nStats-Accept: t.HITS=1\n");
    commit("--amend --message=Weaken --message=Stats-Accept:t.HITS=2").exits(0);
    commit("--amend --message=Weaken").exits(1).says("\nStats-Accept: t.HITS=2\n");

    // A new commit answers only for its own loss.
    history.set(0, 4);
    commit("--message=Weaken --message=Stats-Accept:t.HITS=2").exits(0).says("The base is HEAD (");
}
