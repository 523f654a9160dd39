//! `check`, `save` and `--workload`.

use super::{COPYING, Team};

#[test]
fn a_baseline_must_be_current() {
    let team = Team::new();
    assert_eq!(team.run("check").exits(0).stdout.lines().count(), 2);
    let changes: [(&dyn Fn(), _); 5] = [
        (&|| team.set("a", 101, 10), "To accept the change: run `cargo stats save`"),
        (
            &|| team.set("a", 99, 10),
            "1 gain, which a later change could undo unnoticed. To update it: run `cargo stats save`",
        ),
        (&|| team.set("c", 1, 1), "1 new or fixed input"),
        (&|| team.remove("corpus/b"), "1 input is gone"),
        (
            &|| ["a", "c"].iter().for_each(|it| team.edit(&format!("corpus/{it}"), "{", r#"{"more_bytes": 5, "#)),
            "1 new statistic",
        ),
    ];
    for (change, advice) in changes {
        change();
        team.run("check").exits(1).prints(advice).prints("cargo stats save");
        team.run("save").exits(0).prints("stats.toml is saved");
        team.run("check").exits(0);
    }
}

#[test]
fn a_gain_passes_within_the_tolerance_or_against_the_file() {
    let team = Team::new();
    team.set("a", 99, 10);
    team.run("check --tolerance 1").exits(0);
    team.run("run --workload corpus --against stats.toml").exits(0).prints("run `cargo stats save --workload corpus`");
    // The total is the same, and the loss is tolerated.
    team.set("b", 201, 20);
    team.run("check --tolerance 0.9%").exits(1).prints("the baseline is out of date");
}

#[test]
fn it_runs_from_any_folder_and_a_flag_overrides_the_file() {
    let team = Team::new();
    team.configure("tolerance = ['1%', 5]");
    team.set("a", 105, 10);
    team.run_in("corpus", "check").exits(0).prints("worse, within the tolerance").prints("from an earlier change");
    team.run_in("corpus", "check --tolerance 4 --parallel 1").exits(1);
    team.run_in("corpus", "run --workload corpus --each b --save here.json").exits(0).prints("200");
    assert!(!team.0.read("corpus/here.json").contains("105"));
    team.remove("corpus/here.json");
    // A part of the corpus is saved over the rest.
    team.run_in("corpus", "save --each a").exits(0);
    assert!(team.0.read("stats.toml").contains("105") && team.0.read("stats.toml").contains("200"));
}

#[test]
fn saving_writes_anew_and_keeps_the_comment() {
    let team = Team::new();
    let comment = "# Ours.\n# Do not edit.\n\n";
    team.0.write("stats.toml", format!("{comment}{}", team.0.read("stats.toml")));
    team.run("save").exits(0).prints("up to date");
    team.edit(".config/stats.toml", "['corpus']", "['corpus/a*']");
    team.run("check").exits(1).prints("run `cargo stats save`");
    team.run("save").exits(0).says("gone: b");
    let saved = team.0.read("stats.toml");
    assert!(saved.starts_with(&format!("{comment}version")) && !saved.contains("200"), "{saved}");
}

#[test]
fn a_workload_that_fails_keeps_its_baseline_and_stops_no_other() {
    let team = Team::new();
    team.0.write("more/x", r#"{"calls": 1}"#);
    let rule = "[[rule]]\npattern = 'calls'\nbetter = 'lower'";
    team.configure(&format!("[workload.second]\n{COPYING}each = 'more'\nbaseline = 'second.toml'\n{rule}"));
    team.run("save").exits(0);
    team.run("check").exits(0).prints("3 judged statistics, over 3 cases");

    let before = team.0.read("stats.toml");
    team.0.write("more/x", r#"{"calls": 2}"#);
    team.0.write("corpus/new", "");
    team.edit(".config/stats.toml", "'cp ", r#"'test -s "$0" && cp "#);
    team.run("check")
        .exits(2)
        .prints("Undecided")
        .prints("corpus: Why: `new` fails")
        .prints("second    x      calls 1 -> 2");
    team.run("save").exits(2).prints("second.toml is saved").says("stays as it was for `corpus`");
    assert_eq!(team.0.read("stats.toml"), before);
    team.run("check --workload second").exits(0);
}

#[test]
fn a_rule_must_match_in_some_workload() {
    let team = Team::new();
    team.configure("[[rule]]\npattern = 'bytse'\nmax = 1");
    team.run("check").exits(2).says(".config/stats.toml:8 matches no statistic");
    team.configure("[[rule]]\npattern = 'bytes'\nmax = 299");
    team.run("check").exits(1).prints("allows at most 299");
    // Files are judged only by the flags that are typed.
    team.run("check stats.toml stats.toml --lower bytes").exits(0);
    team.run("check stats.toml stats.toml --lower bytes --rules .config/stats.toml").exits(1);
}

#[test]
fn a_file_is_read_as_it_was_in_a_revision() {
    let team = Team::new();
    team.set("a", 121, 10);
    team.run("save").exits(0);
    team.run("diff HEAD:stats.toml stats.toml").exits(0).prints("+21");
    team.run_in("corpus", "check HEAD:stats.toml ../stats.toml --rules HEAD:.config/stats.toml --lower bytes").exits(1);
    team.run("run --workload corpus --against main:stats.toml").exits(1).prints("100 -> 121");
    team.run_in("corpus", "show HEAD:a").exits(2).says("write HEAD:./a");
    team.run("show HEAD:corpus").exits(2).says("is a folder");
    team.run("show HEAD:other.toml").exits(2).says("HEAD has no such file");
    team.run("show v1:stats.toml").exits(2).says("no revision `v1`");
    team.run("show stats.toml --lower bytes --save HEAD:stats.toml").exits(2).says("can only be read");
}

#[test]
fn the_history_of_a_baseline_needs_no_run() {
    let team = Team::new();
    team.git("mv stats.toml moved.toml");
    team.edit(".config/stats.toml", "'stats.toml'", "'moved.toml'");
    for bytes in [100, 100, 121, 121, 90] {
        team.set("a", bytes, 10);
        team.run("save").exits(0);
        team.commit();
    }
    team.git("rm -r corpus");
    let history = team.run_in(".config", "log HEAD~5 --from ../moved.toml --lower bytes").exits(0).says("starts there");
    history.prints("moved at 2 of 4 commits").prints("300 -> 321 (+7.0%)  worse").prints("321 -> 290 (-9.7%)  better");
    let guilty = team.git("rev-parse HEAD~2");
    team.run("log HEAD~4..HEAD^ --from moved.toml --workload corpus --bisect").exits(1).prints(&guilty[..10]);
    team.run("log HEAD~5 --from none.toml").exits(2).says("no commit of HEAD~5 has this file");
}

#[test]
fn a_file_whose_run_writes_a_table_is_renamed_with_its_rows() {
    let team = Team::new();
    team.edit(".config/stats.toml", "out.json", "out.csv");
    team.0.write("corpus/a", "name,bytes,folds\nf,1,2\ng,3,4");
    team.remove("corpus/b");
    team.run("save").exits(0);
    team.git("mv corpus/a corpus/z");
    team.run("run --workload corpus --against stats.toml").exits(0).prints("the input a to z");
}

#[test]
fn a_line_in_the_message_does_not_stand_in_for_saving() {
    let team = Team::new();
    team.set("a", 105, 10);
    team.0.write(".git/message", "Grow\n\nStats-Accept: bytes@a=5\n");
    team.run("check --accept-from .git/message").exits(1).prints("run `cargo stats save`");
}
