//! Each mistake gets the file, the line and the fix.

use std::collections::BTreeSet;
use std::process::Command;

use super::{COPYING, Team};
use crate::support::{Outcome, Sandbox};

#[test]
fn with_no_file_it_prints_one_that_can_be_read() {
    let sandbox = Sandbox::new();
    sandbox.write(".git/HEAD", "");
    let message = sandbox.line("check").exits(2).says(".config/stats.toml").stderr;
    let example: Vec<_> = message.lines().filter(|line| line.starts_with("    ")).collect();
    sandbox.write(".config/stats.toml", example.join("\n"));
    sandbox.line("check").exits(2).says(".config/stats.toml:5: stats.toml does not exist; run `cargo stats save`");
}

#[test]
fn a_key_that_is_wrong_is_pointed_at() {
    let team = Team::new();
    let sharing = format!("[workload.other]\n{COPYING}baseline = 'new/../stats.toml'");
    for (more, line, fix) in [
        ("tolerence = 1", 8, "Did you mean `tolerance`?"),
        ("release = true", 8, "Flags for Cargo go in `cargo`, and the keys are: command, cargo"),
        ("against = 'main'", 8, "name its file with `baseline`"),
        ("\ntolerance = 'much'", 9, "such as 3 or 0.5%"),
        ("exact = 'yes'", 8, "unexpected value"),
        ("timeout = true", 8, "a value is required"),
        ("timeout = { seconds = 1 }", 8, "must be true, a text"),
        ("case_tolerance = 1\ncase-tolerance = 2", 8, "given twice"),
        ("cargo = '--release'", 8, "a list of words"),
        ("cargo = ['--release']", 1, "does not call Cargo"),
        ("instructions = true", 1, r#"needs `command = "run"`"#),
        ("[workloads.other]", 8, "expected one of"),
        ("[workload.other]\ncommand = 'bench'", 9, r#""run", "test" or "exec""#),
        ("[workload.other]\nbaseline = 'b.json'", 9, "a .toml file"),
        ("[workload.other]\neach = 'corpus'", 8, "needs {} in `args`"),
        (&sharing, 11, "share new/../stats.toml"),
    ] {
        team.configure(more);
        for command in ["check", "save", "run --workload corpus"] {
            team.run(command).exits(2).says(&format!(".config/stats.toml:{line}: ")).says(fix);
        }
    }
}

#[test]
fn a_misspelt_flag_is_not_taken_for_one_of_cargos() {
    let team = Team::new();
    for (line, meant) in [
        ("run --release --agianst HEAD", "--against"),
        ("run --workload corpus --allow_lost", "--allow-lost"),
        ("test --tolerence=1", "--tolerance"),
        ("log HEAD~1 --instruction", "--instructions"),
    ] {
        let refusal = team.run(line).exits(2).says(&format!("'{meant}'"));
        assert!(!refusal.stderr.contains("as a value"), "{}", refusal.stderr);
    }
}

#[test]
fn no_flag_of_cargos_is_taken_for_a_misspelt_one_of_ours() {
    let sandbox = Sandbox::new();
    let help = |command| Outcome::of(Command::new(env!("CARGO")).args([command, "--help"])).exits(0).stdout;
    let help = help("run") + &help("test");
    let words = help.split(|letter: char| !letter.is_ascii_lowercase() && letter != '-');
    let flags: BTreeSet<_> = words.filter(|word| word.starts_with("--") && word.len() > 2).collect();
    assert!(flags.contains("--bin"));
    for flag in flags {
        for command in ["run", "log", "worth"] {
            let outcome = sandbox.run(&[command, flag, "--help"]);
            assert!(!outcome.stderr.contains("unexpected argument"), "{}", outcome.stderr);
        }
    }
}

#[test]
fn a_name_or_a_revision_that_does_not_exist_is_refused() {
    let team = Team::new();
    for command in ["check", "save", "run", "log HEAD~1", "worth --of bytes"] {
        team.run(&format!("{command} --workload corpse")).exits(2).says("choose from `corpus` (.config/stats.toml:1)");
    }
    team.run("check --since v1").exits(2).says("--since v1").says("fetch-depth: 0");
    team.run("check --against main").exits(2).says("write --since");
    team.run("check --since main stats.toml stats.toml").exits(2).says("cannot be used with");

    team.git("rm --cached stats.toml");
    team.git("commit --message=untrack");
    team.run("check --since main").exits(2).says(".config/stats.toml:5: stats.toml did not yet exist at main");
    team.run("check --since main --allow-empty-base").exits(0).prints("what it costs in statistics is unknown");
}
