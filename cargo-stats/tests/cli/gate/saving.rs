//! A save drops an input only when it knows that the input no longer exists.

use std::fs;

use super::files::{exec, inputs_of, llvm, process, sandbox, saved};
use crate::support::Sandbox;

fn two_folders() -> Sandbox {
    let folds = process(&[("FOLDS", 10)]);
    let sandbox = sandbox(&[("c/a", &folds), ("c/b", &folds), ("d/x", &folds)]);
    exec(&sandbox, "--each c --each d --save ci/stats.toml").exits(0);
    sandbox
}

#[test]
fn saving_one_folder_keeps_the_other_until_its_files_are_gone() {
    let sandbox = two_folders();
    let whole = sandbox.read("ci/stats.toml");
    assert!(whole.contains("folders = [\"../c\", \"../d\"]\n"), "{whole}");
    exec(&sandbox, "--each d --save ci/stats.toml").exits(0);
    assert_eq!(sandbox.read("ci/stats.toml"), whole);
    sandbox.write("c/a", process(&[("FOLDS", 6)]));
    exec(&sandbox, "--each c --each d --against ci/stats.toml").exits(1).prints("10 -> 6");

    fs::remove_file(sandbox.path().join("c/a")).unwrap();
    exec(&sandbox, "--each d --save ci/stats.toml").exits(0).says("gone: a");
    assert_eq!(inputs_of(&sandbox.read("ci/stats.toml")), ["b", "x"]);
}

#[test]
fn a_folder_that_is_missing_or_empty_may_just_not_be_checked_out() {
    let sandbox = two_folders();
    fs::remove_dir_all(sandbox.path().join("c")).unwrap();
    for _ in ["missing", "empty"] {
        exec(&sandbox, "--each d --save ci/stats.toml").exits(0).says("keeping the inputs").says("--accept '*'");
        assert_eq!(inputs_of(&sandbox.read("ci/stats.toml")), ["a", "b", "x"]);
        fs::create_dir_all(sandbox.path().join("c")).unwrap();
    }
    let failure = exec(&sandbox, "--each d --against ci/stats.toml").exits(1).stdout;
    sandbox.line(failure.lines().find_map(|line| line.split_once("are gone: cargo stats ")).unwrap().1).exits(0);
    assert_eq!(inputs_of(&sandbox.read("ci/stats.toml")), ["x"]);
}

#[test]
fn a_file_does_not_replace_another_that_has_its_name() {
    let sandbox = two_folders();
    let before = sandbox.read("ci/stats.toml");
    sandbox.write("e/a", process(&[("FOLDS", 1)]));
    exec(&sandbox, "--each e --save ci/stats.toml").exits(2).says("its input `a` is");
    assert_eq!(sandbox.read("ci/stats.toml"), before);
}

#[test]
fn saving_one_shard_keeps_the_others() {
    let [first, second] = ["a", "b"].map(|name| saved(&[(name, &[("FOLDS", 10)])]));
    let sandbox = sandbox(&[("shards/1.json", &first), ("shards/2.json", &second)]);
    sandbox.line("show shards --save stats.toml").exits(0);
    let whole = sandbox.read("stats.toml");
    sandbox.line("show shards/1.json --save stats.toml").exits(0).says("keeping the inputs that this run lacks");
    assert_eq!(sandbox.read("stats.toml"), whole);
    sandbox.line("show shards/1.json --save stats.toml --accept '*@b'").exits(0).says("gone: b");
    assert_eq!(inputs_of(&sandbox.read("stats.toml")), ["a"]);
}

#[test]
fn a_file_that_cannot_keep_a_part_is_left_as_it_was() {
    let sandbox = two_folders();
    exec(&sandbox, "--each c --each d --save run.json").exits(0);
    let conflict = "<<<<<<< HEAD\n[input.\"b\"]\n=======\n[input.\"b\"]\n>>>>>>> other\n";
    sandbox.write("ci/stats.toml", sandbox.read("ci/stats.toml").replace("[input.\"b\"]\n", conflict));
    for file in ["run.json", "ci/stats.toml"] {
        let before = sandbox.read(file);
        exec(&sandbox, &format!("--each d --save {file}")).exits(2).says("this run lacks: a and 1 more").says(".new");
        assert_eq!(sandbox.read(file), before);
        exec(&sandbox, &format!("--each c --each d --save {file}")).exits(0);
    }
    exec(&sandbox, "--each d --save run.json --accept '*'").exits(0);
}

#[test]
fn a_save_that_would_hold_some_work_twice_is_refused() {
    let [small, large] = [5, 50].map(|spills| llvm(&[("SPILLS", spills)]));
    let sandbox = sandbox(&[("b/main.stats", &small), ("b/lib/main.stats", &large)]);
    sandbox.line("show b --by-file --lower SPILLS --save stats.toml").exits(0);
    let before = sandbox.read("stats.toml");
    sandbox.line("show b/lib --by-file --lower SPILLS --save stats.toml").exits(2).says("under `lib/`");
    sandbox.line("show b --lower SPILLS --save stats.toml").exits(2).says("--by-file that the baseline was saved with");
    assert_eq!(sandbox.read("stats.toml"), before);
}

#[test]
fn a_unit_that_changes_in_one_input_is_neither_judged_nor_saved() {
    let time = |value, unit| format!(r#"[{{"name": "time", "value": {value}, "unit": "{unit}"}}]"#);
    let sandbox = sandbox(&[("c/a", &time(900, "ms")), ("c/b", &time(900, "ms"))]);
    exec(&sandbox, "--each c --lower time --save stats.toml").exits(0);
    sandbox.write("c/b", time(2, "s"));
    exec(&sandbox, "--each c --lower time --against stats.toml")
        .exits(2)
        .says("in ms in some files and in s in others");
    exec(&sandbox, "--each c/b --lower time --save stats.toml").exits(2).says("another kind or unit");
}

#[test]
fn a_save_says_what_it_did_not_keep_or_did_not_do() {
    let sandbox = sandbox(&[("s.csv", "name,size\na,1\n"), ("t.csv", "name,cycles\na,1\n")]);
    sandbox.line("show s.csv t.csv --lower . --save stats.toml").exits(0);
    sandbox.line("show s.csv --lower . --save stats.toml").exits(2).says("has `cycles`, which these files lack");
    let failure = sandbox.line("check stats.toml s.csv --lower size --exact --allow-lost").exits(1).stdout;
    sandbox.line(failure.lines().find_map(|line| line.split_once("change: cargo stats ")).unwrap().1).exits(0);

    let run = saved(&[("a", &[("FOLDS", 1)])]);
    sandbox.write("good.json", &run);
    sandbox.write("bad.json", run.replace(r#""path""#, r#""failed": "exit status: 1", "path""#));
    sandbox.line("show good.json --save run.toml").exits(0);
    sandbox.line("show bad.json --save run.toml").exits(2).says("run.toml.new");
}

#[test]
fn a_save_keeps_what_was_written_while_its_workload_ran() {
    let sandbox = two_folders();
    let gained = sandbox.read("ci/stats.toml").replace("= 10", "= 99");
    sandbox.write("gained.toml", &gained);
    let meanwhile = "-- sh -c 'cp gained.toml ci/stats.toml; cp $0 $RUST_STATS_DIR/out.json' {}";
    sandbox.line(&format!("exec --each d --save ci/stats.toml {meanwhile}")).exits(0);
    assert_eq!(sandbox.read("ci/stats.toml").matches("= 99").count(), 2);

    exec(&sandbox, "--each c --each d --save ci/stats.toml").exits(0);
    let ratchet = format!("exec --each c --each d --against ci/stats.toml --save ci/stats.toml {meanwhile}");
    sandbox.line(&ratchet).exits(2).says("it changed while the run was being judged");
    assert_eq!(sandbox.read("ci/stats.toml"), gained);
}

#[test]
fn shards_that_are_saved_at_once_all_stay() {
    let sandbox = Sandbox::new();
    let names = ["a", "b", "c", "d", "e", "f"];
    names.iter().for_each(|name| _ = sandbox.write(&format!("c/{name}"), process(&[("FOLDS", 10)])));
    std::thread::scope(|threads| {
        for name in names {
            let flags = format!("--each 'c/{name}*' --save s.toml");
            threads.spawn(|| exec(&sandbox, &{ flags }).exits(0));
        }
    });
    assert_eq!(inputs_of(&sandbox.read("s.toml")), names);
}

#[test]
fn a_shard_that_names_no_input_is_missed_too() {
    let [corpus, folds, spills] =
        [("a", "FOLDS"), ("", "FOLDS"), ("", "SPILLS")].map(|(input, name)| saved(&[(input, &[(name, 5)])]));
    for first in [corpus, folds] {
        let sandbox = sandbox(&[("all/1.json", &first), ("all/2.json", &spills), ("some/1.json", &first)]);
        for file in ["base.toml", "base.json"] {
            sandbox.line(&format!("show all --save {file}")).exits(0);
            sandbox.line(&format!("check {file} all")).exits(0);
            sandbox.line(&format!("check {file} some")).exits(2).says("different numbers of reports");
            sandbox.line(&format!("show some --save {file}")).exits(2).says("a run without --each that this one lacks");
            sandbox.line(&format!("show some --save {file} --accept '*'")).exits(0);
        }
        sandbox.line("check all some").exits(2);
    }
}

#[test]
fn no_statistic_is_dropped_in_silence() {
    let sandbox =
        sandbox(&[("c/a", r#"{"size": 5, "steps": 1}"#), ("1.csv", "i,x,y\na,1,2\n"), ("2.csv", "i,x\na,1\n")]);
    exec(&sandbox, "--each c --lower 'size|steps' --save s.toml").exits(0);
    exec(&sandbox, "--each c --lower steps --against s.toml --save s.toml").exits(2).says("it would lose `size`");
    exec(&sandbox, "--each c --lower steps --save s.toml").exits(0).says("no longer judged: `size`");
    sandbox.line("show 1.csv --save run.json").exits(0);
    sandbox.line("show 2.csv --save run.json").exits(2).says("has `y`, which these files lack");
}

#[test]
fn a_rule_goes_on_guarding_a_number_that_has_fallen_to_zero() {
    let keyed = |spills| {
        let keys = if spills > 0 { format!(r#""SPILLS": {spills}, "#) } else { String::new() };
        format!(
            r#"{{"format": "stats-record", "version": 1, "processes": 1, "complete": true, "statistics":
            [{{"group": "opt", "name": "K", "kind": "keyed", "value": {{"keys": {{{keys}"LOADS": 1}}, "overflow": 0}}}}]}}"#
        )
    };
    let reports: [&dyn Fn(u64) -> String; 2] = [&|spills| llvm(&[("LOADS", 1), ("SPILLS", spills)]), &keyed];
    for (report, flags) in reports.iter().flat_map(|it| [(it, "--lower SPILLS"), (it, "--lower SPILLS --lower LOADS")])
    {
        let sandbox = sandbox(&[("some.json", &report(2)), ("none.json", &report(0))]);
        for file in ["some.json", "none.json", "none.json"] {
            sandbox.line(&format!("show {file} {flags} --save s.toml")).exits(0);
        }
        sandbox.line(&format!("check s.toml none.json {flags}")).exits(0);
        sandbox.line(&format!("check s.toml some.json {flags}")).exits(1);
        sandbox.line(&format!("check s.toml none.json {flags} --lower SPELS")).exits(2);
    }
}

#[test]
fn a_row_that_one_of_two_tables_lacks_is_not_dropped() {
    let sandbox = sandbox(&[("r/size.csv", "input,bytes\na,1\nb,5\n"), ("r/steps.csv", "input,steps\na,10\nb,50\n")]);
    sandbox.line("show r --lower . --save s.toml").exits(0);
    sandbox.write("r/steps.csv", "input,steps\na,9\n");
    sandbox.line("show r --lower . --save s.toml").exits(2).says("has numbers for `b`, which these files lack");
    sandbox.write("r/steps.csv", "input,steps\na,9\nb,\n");
    sandbox.line("show r --lower . --save s.toml").exits(0);
}

#[test]
fn a_file_is_neither_replaced_by_a_namesake_nor_dropped_with_a_folder_that_is_not_checked_out() {
    let sandbox = two_folders();
    sandbox.write("c/sub/y", process(&[("FOLDS", 1)]));
    exec(&sandbox, "--each c --save ci/stats.toml").exits(0);
    fs::remove_dir_all(sandbox.path().join("c/sub")).unwrap();
    exec(&sandbox, "--each d --save ci/stats.toml").exits(0).says("as they may still exist: sub/y");
    sandbox.write("d/a", process(&[("FOLDS", 1)]));
    exec(&sandbox, "--each d --save ci/stats.toml").exits(2).says("saving would replace it with d/a");
}

/// A record with the counter `opt.FOLDS`, and a keyed statistic `opt.K` that has these keys.
fn with_keys(keys: &str) -> String {
    format!(
        r#"{{"format": "stats-record", "version": 1, "processes": 1, "complete": true, "statistics": [
        {{"group": "opt", "name": "FOLDS", "kind": "counter", "value": 1, "better": "higher"}},
        {{"group": "opt", "name": "K", "kind": "keyed", "value": {{"keys": {{{keys}}}, "overflow": 0}}}}]}}"#
    )
}

#[test]
fn a_limit_holds_for_a_key_that_falls_to_zero_before_and_after_a_save() {
    for (rule, before_save, after_save) in [("'K.x'\nmin = 3", 1, 1), ("'K$'\nmin = 3", 1, 0), ("'K.x'\nmax = 9", 0, 0)]
    {
        let sandbox =
            sandbox(&[("some.json", &with_keys(r#""x": 5, "y": 4"#)), ("none.json", &with_keys(r#""y": 4"#))]);
        sandbox.write("r.toml", format!("[[rule]]\npattern = {rule}"));
        sandbox.line("show some.json --rules r.toml --save s.toml").exits(0);
        sandbox.line("check s.toml none.json --rules r.toml").exits(before_save);
        for conflict in ["", "<<<<<<< ours\n=======\n>>>>>>> theirs\n"] {
            sandbox.write("s.toml", sandbox.read("s.toml") + conflict);
            sandbox.line("show none.json --rules r.toml --save s.toml").exits(0);
            sandbox.line("check s.toml none.json --rules r.toml").exits(after_save);
        }
    }
}

#[test]
fn a_keyed_statistic_is_saved_although_its_only_key_so_far_is_ignored() {
    let sandbox = sandbox(&[("base.json", &with_keys(r#""debug": 5"#)), ("new.json", &with_keys(r#""spill": 50"#))]);
    sandbox.write("r.toml", "[[rule]]\npattern = 'K$'\nbetter = 'lower'\n[[rule]]\npattern = 'K.debug'\nignore = true");
    sandbox.line("show base.json --rules r.toml --save s.toml").exits(0);
    sandbox.line("check s.toml new.json --rules r.toml").exits(1).prints("opt.K.spill");
}

#[test]
fn a_save_says_which_numbers_the_run_no_longer_has() {
    let sandbox = sandbox(&[("c/a", r#"{"bytes": 5}"#), ("c/b", r#"{"bytes": 7}"#)]);
    exec(&sandbox, "--each c --lower . --save s.toml").exits(0);
    sandbox.write("c/a", r#"{"size": 5}"#);
    exec(&sandbox, "--each 'c/a*' --lower . --save s.toml").exits(0).says("no longer has: `bytes`");
    assert!(sandbox.read("s.toml").contains("\"bytes\" = 7"));
}

#[test]
fn a_workloads_save_keeps_an_empty_folders_inputs_and_its_directions_are_not_overlooked() {
    let sandbox = sandbox(&[("c/a", r#"{"size": 1}"#), ("c/sub/b", r#"{"size": 2}"#)]);
    let workload = "command = 'exec'\neach = ['c']\nlower = ['size']\nbaseline = 's.toml'";
    let copy = "args = ['sh', '-c', 'cp $0 $RUST_STATS_DIR/out.json', '{}']";
    sandbox.write(".config/stats.toml", format!("[workload.w]\n{workload}\n{copy}"));
    sandbox.line("save").exits(0);
    sandbox.line("check s.toml s.toml --rules .config/stats.toml").exits(2).says("pass --lower too");
    fs::remove_file(sandbox.path().join("c/sub/b")).unwrap();
    sandbox.line("save").exits(2).says("sub, which is empty");
    fs::remove_dir(sandbox.path().join("c/sub")).unwrap();
    sandbox.line("save").exits(0).says("gone: sub/b");
}

#[test]
fn a_record_of_a_table_is_not_added_to_that_table_or_to_its_baseline() {
    let sandbox = sandbox(&[("r/size.csv", "input,bytes\na,10\n")]);
    sandbox.line("show r --save r/all.json").exits(0);
    sandbox.line("show r --save r/all.json").exits(2).says("`a` is in both");
    sandbox.line("show r/size.csv --lower bytes --save s.toml").exits(0);
    sandbox.line("show r/all.json s.toml --lower bytes --save t.toml").exits(2).says("`a` is in both");
}

#[test]
fn a_judged_count_that_differs_between_runs_is_not_saved_in_a_baseline() {
    let sandbox = sandbox(&[("c/a", &process(&[("SPILLS", 5)])), ("other", &process(&[("SPILLS", 500)]))]);
    sandbox.write("tool", "if [ -e ran ]; then cat $1; else cat other; fi > $RUST_STATS_DIR/a.json; touch ran");
    sandbox.line("exec --each c --repeat 3 --save s.toml -- sh tool {}").exits(2).says("make it steady");
}

#[test]
fn show_says_when_it_adds_up_saved_numbers_in_spite_of_max() {
    let sandbox = sandbox(&[("a.json", r#"{"depth": 5}"#), ("b.json", r#"{"depth": 7}"#)]);
    for name in ["a", "b"] {
        sandbox.line(&format!("show {name}.json --by-file --save s/{name}.json")).exits(0);
    }
    sandbox.line("show s --max depth").exits(0).says("summed in spite of --max");
    assert_eq!(sandbox.line("show a.json b.json --max depth").exits(0).stderr, "");
}

#[test]
fn a_baseline_shows_that_an_input_has_lost_a_number_with_only_a_limit() {
    let bytes = r#"{"bytes": 20, "n": 1}"#;
    let sandbox = sandbox(&[("c/a", bytes), ("c/b", bytes), ("rules.toml", "[[rule]]\npattern = 'bytes'\nmax = 50\n")]);
    exec(&sandbox, "--each c --rules rules.toml --save s.toml").exits(0);
    sandbox.write("c/a", r#"{"n": 1}"#);
    sandbox.write("c/b", r#"{"bytes": 45, "n": 1}"#);
    exec(&sandbox, "--each c --rules rules.toml --against s.toml").exits(1).prints("no longer has a value");
}

#[test]
fn a_save_lifts_no_limit_from_a_number_that_has_fallen_to_zero() {
    let rules = "[[rule]]\npattern = 'FOLDS|SPILLS'\nmin = 3\n";
    let sandbox = sandbox(&[("c/a", &llvm(&[("FOLDS", 5), ("SPILLS", 5)])), ("rules.toml", rules)]);
    exec(&sandbox, "--each c --rules rules.toml --save s.toml").exits(0);
    sandbox.write("c/a", llvm(&[("FOLDS", 5)]));
    for _ in 0..2 {
        exec(&sandbox, "--each c --rules rules.toml --save s.toml").exits(0);
        exec(&sandbox, "--each c --rules rules.toml --against s.toml").exits(1).prints("opt.SPILLS");
    }
}

#[test]
fn show_takes_no_row_from_a_retried_input() {
    let sandbox = sandbox(&[]);
    for (shard, more) in [(1, ""), (2, "z,50\n")] {
        sandbox.write("c/a", format!("f,n\nx,1\ny,2\n{more}"));
        sandbox
            .line(&format!("exec --each c --save s/{shard}.json -- sh -c 'cp $0 $RUST_STATS_DIR/t.csv' {{}}"))
            .exits(0);
    }
    sandbox.line("show s --format csv").exits(0).says("Only the first").prints(",false,3,");
}

#[cfg(unix)]
#[test]
fn a_link_whose_target_is_missing_is_not_gone() {
    let sandbox = two_folders();
    fs::remove_file(sandbox.path().join("c/a")).unwrap();
    std::os::unix::fs::symlink("not-fetched", sandbox.path().join("c/a")).unwrap();
    exec(&sandbox, "--each d --save ci/stats.toml").exits(0);
    assert_eq!(inputs_of(&sandbox.read("ci/stats.toml")), ["a", "b", "x"]);
}
