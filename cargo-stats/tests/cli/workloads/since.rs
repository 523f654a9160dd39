//! What `check --since` tells a reviewer.

use super::{COPYING, Team};

#[test]
fn a_saved_loss_passes_and_its_first_line_says_that_it_costs() {
    let team = Team::new();
    assert_eq!(team.review().prints("No judged statistic moved. The gate is no looser.").stdout.lines().count(), 2);
    team.configure("tolerance = '50%'");
    team.commit();
    team.set("a", 121, 10);
    team.set("b", 200, 25);
    let summary = team.review().prints("bytes 100 -> 121 (+21.0%)  saved").prints("the input itself was edited").stdout;
    assert!(summary.starts_with("Passed, at a cost: bytes got worse.\n"), "{summary}");
    assert!(summary.find("worse, and saved") < summary.find("better, and saved"), "{summary}");
    team.run("check --since main --format markdown").exits(0).prints("### Passed, at a cost");
    team.run("check --since main --format html").exits(0).prints("Passed, at a cost").prints("121");
    team.run("check --since main --filter folds").exits(0).prints("at a cost").prints("--filter hides 1 saved loss");
}

#[test]
fn a_loss_in_one_input_is_shown_though_the_total_is_better() {
    let team = Team::new();
    team.set("a", 110, 10);
    team.set("b", 100, 20);
    team.review().prints("at a cost").prints("100 -> 110");
}

#[test]
fn a_branch_is_not_blamed_for_what_the_base_did_later() {
    let team = Team::new();
    team.git("branch ours");
    team.set("a", 50, 10);
    team.run("save").exits(0);
    team.commit();
    team.git("switch ours");
    team.review().prints("No judged statistic moved").prints("the fork from main");
    team.git("merge main");
    team.git("revert --no-edit HEAD");
    team.review().prints("at a cost").prints("50 -> 100");
}

#[test]
fn each_way_to_loosen_the_gate_is_named() {
    let team = Team::new();
    team.configure("tolerance = '1%'\n[[rule]]\npattern = 'bytes'\nmax = 900");
    team.commit();
    for (old, new, said) in [
        ("'1%'", "'2%'", "bytes and folds: the tolerance was 1%, and is now 2%"),
        ("'1%'", "['1%', 30]", "is now 1% or 30"),
        ("'1%'", "'1%'\ncase_tolerance = 'off'", "the tolerance for each input was 1%, and is now off"),
        ("max = 900", "max = 900\ntolerance = 7", "bytes: the tolerance was 1%, and is now 7"),
        ("max = 900", "max = 901", "bytes: the limit `max` was 900, and is now 901"),
        (
            "max = 900",
            "max = 900\n[[rule]]\npattern = 'fol'\nignore = true",
            "folds: now ignored, by the rule at .config/stats.toml:12",
        ),
        ("higher = 'folds'", "", "folds: no longer judged"),
        ("higher = 'folds'", "higher = 'x|folds'\nallow-lost = true", "`allow-lost` was off, and is now on"),
        ("'bytes'\nhigher = 'folds'", "'bytes|folds'", "folds: may now move in a direction that used to fail"),
        ("'1%'", "'1%'\naccept = ['bytes']", "`accept` was off"),
        ("['corpus']", "['corpus/a*']", "1 input was removed: b"),
    ] {
        team.git("checkout .");
        team.edit(".config/stats.toml", old, new);
        team.review().prints("it loosens the gate").prints(said);
    }
    for (old, new) in [
        ("'1%'", "'0.5%'"),
        ("900", "800"),
        ("'folds'", "'^folds$'"),
        ("corpus]", "renamed]"),
        ("'stats.toml'", "'other.toml'"),
    ] {
        team.git("checkout .");
        team.edit(".config/stats.toml", old, new);
        team.review().prints("No judged statistic moved. The gate is no looser.");
    }
    team.git("checkout .");
    team.edit(".config/stats.toml", "'cp ", "'cp -f ");
    team.review().prints("Passed, but it changes what the gate runs").prints("Changed: `args` was");
}

#[test]
fn a_workload_that_is_removed_loosens_the_gate() {
    let team = Team::new();
    team.configure(&format!(
        "[workload.second]\n{COPYING}each = 'corpus/a*'\nbaseline = 'second.toml'\nlower = 'bytes'"
    ));
    team.review()
        .prints("what it costs in statistics is unknown")
        .prints("second.toml (.config/stats.toml:12) did not yet exist at main");
    team.commit();
    team.configure("");
    team.review().prints("Loosened: the workload `second` was removed.");
}

#[test]
fn a_rename_is_no_loss_unless_a_value_changes_with_it() {
    let team = Team::new();
    team.git("mv corpus/a corpus/z");
    for input in ["corpus/z", "corpus/b"] {
        team.edit(input, "bytes", "out_bytes");
    }
    team.run("check")
        .exits(1)
        .prints("Failed: the baseline is out of date.")
        .prints("2 new names. To update it: run `cargo stats save`");
    team.review().prints("Passed: ").prints("the input a to z and bytes to out_bytes").prints("The gate is no looser");
    team.edit("corpus/b", "200", "242");
    team.review().prints("may have got worse").prints("300 -> gone").prints("342");
}

#[test]
fn a_rule_for_a_new_name_is_compared_with_that_for_the_old() {
    let team = Team::new();
    for input in ["corpus/a", "corpus/b"] {
        team.edit(input, "bytes", "out_bytes");
    }
    team.configure("[[rule]]\npattern = 'out_'\ntolerance = '500%'");
    team.run("check --since main").exits(1).prints("out_bytes: the tolerance was 0, and is now 500%");
    team.review().prints("out_bytes: the tolerance was 0, and is now 500%");
}

#[test]
fn a_number_that_was_zero_cannot_be_excused_in_silence_and_a_new_one_is_no_loss() {
    let team = Team::new();
    for input in ["corpus/a", "corpus/b"] {
        team.edit(input, "{", r#"{"gz_bytes": 5, "#);
    }
    team.configure("[[rule]]\npattern = 'gz_'\ntolerance = 9");
    team.review().prints("Passed: ").prints("No statistic got worse. The gate is no looser.");

    team.configure("read-as = 'llvm'");
    team.0.write("corpus/a", r#"{"a.bytes": 1, "a.folds": 1}"#);
    team.remove("corpus/b");
    team.run("save").exits(0);
    team.commit();
    team.edit("corpus/a", "{", r#"{"b.bytes": 400, "#);
    team.review().prints("at a cost: b.bytes got worse").prints("0 -> 400");
    team.configure("read-as = 'llvm'\n[[rule]]\npattern = '^b'\nignore = true");
    team.review().prints("b.bytes: now ignored");
}

#[test]
fn a_workspace_that_moves_and_a_baseline_that_is_a_link_are_followed() {
    let team = Team::new();
    team.git("mv stats.toml real.toml");
    std::os::unix::fs::symlink("real.toml", team.0.path().join("stats.toml")).unwrap();
    team.commit();
    team.0.write("moved/notes", "");
    team.set("a", 900, 10);
    team.git("mv .config corpus stats.toml real.toml moved");
    team.run_in("moved", "save").exits(0);
    team.run_in("moved", "check --since main").exits(0).prints("at a cost").prints("100 -> 900");
}
