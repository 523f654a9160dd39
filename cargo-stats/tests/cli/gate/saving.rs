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
fn a_wider_folder_has_the_same_files_under_longer_names() {
    let sandbox = sandbox(&[("c/x/main", &process(&[("SPILLS", 100)])), ("c/main", &process(&[("SPILLS", 5)]))]);
    exec(&sandbox, "--each c/x --save s.toml").exits(0);
    sandbox.write("c/x/main", process(&[("SPILLS", 900)]));
    exec(&sandbox, "--each c --against s.toml").exits(1).prints("100 -> 900");
    exec(&sandbox, "--each 'c/m*' --save s.toml").exits(0);
    assert_eq!(inputs_of(&sandbox.read("s.toml")), ["main", "x/main"]);
    exec(&sandbox, "--each c --against s.toml").exits(1).prints("100 -> 900");
    exec(&sandbox, "--each c --save s.toml").exits(0);
    exec(&sandbox, "--each c --against s.toml --exact").exits(0).prints("over 2 cases");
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
fn two_baselines_pair_their_files_whichever_has_the_wider_folder() {
    let sandbox = sandbox(&[("c/x/a", &process(&[("SPILLS", 10)])), ("c/a", &process(&[("SPILLS", 5)]))]);
    exec(&sandbox, "--each c/x --save narrow.toml").exits(0);
    sandbox.write("c/x/a", process(&[("SPILLS", 50)]));
    exec(&sandbox, "--each c --save wide.toml").exits(0);
    sandbox.line("check narrow.toml wide.toml").exits(1).prints("10 -> 50");
    sandbox.line("check wide.toml narrow.toml --accept '*'").exits(0).prints("50 -> 10");
    sandbox.line("show narrow.toml --save copy.toml").exits(0);
    assert_eq!(sandbox.read("copy.toml"), sandbox.read("narrow.toml"));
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
fn an_input_that_still_exists_is_not_the_old_name_of_another() {
    let spills = process(&[("SPILLS", 50)]);
    let sandbox = sandbox(&[("c/a", &process(&[("SPILLS", 1)])), ("c/b", &spills), ("other/a", &spills)]);
    exec(&sandbox, "--each c --save s.toml").exits(0);
    sandbox.write("c/a2", &spills);
    exec(&sandbox, "--each 'c/a*' --against s.toml --save shard.json").exits(1);
    sandbox.line("check s.toml shard.json").exits(1).prints("gone");
    exec(&sandbox, "--each other --against s.toml").exits(1).says("and is compared with other/a");
    fs::remove_file(sandbox.path().join("c/b")).unwrap();
    sandbox.line("check s.toml shard.json").exits(0).prints("Renamed");
}

#[test]
fn a_saved_record_remembers_its_folder() {
    let spills = |count| process(&[("SPILLS", count)]);
    let sandbox = sandbox(&[("c/a", &spills(5)), ("c/x/a", &spills(10)), ("other/a", &spills(1))]);
    exec(&sandbox, "--each c --save ci/s.toml").exits(0);
    exec(&sandbox, "--each c/x --save narrow.toml").exits(0);
    let before = sandbox.read("ci/s.toml");
    for shard in ["shards/other.json", "shards/other.toml"] {
        exec(&sandbox, &format!("--each other --save {shard}")).exits(0);
        sandbox.line(&format!("show {shard} --save ci/s.toml")).exits(2).says("saving would replace it with");
        assert_eq!(sandbox.read("ci/s.toml"), before);
    }
    sandbox.write("c/x/a", spills(50));
    exec(&sandbox, "--each c --save wide.json").exits(0);
    sandbox.line("check narrow.toml wide.json").exits(1).prints("10 -> 50");
    exec(&sandbox, "--each c/x --save narrow.json").exits(0);
    sandbox.line("show narrow.json --save ci/s.toml").exits(0);
    assert_eq!(sandbox.read("ci/s.toml"), before.replace("= 10", "= 50"));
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
fn a_statistic_of_llvms_that_a_baseline_did_not_save_is_not_zero() {
    let report = |spills| llvm(&[("FOLDS", 3), ("SPILLS", spills)]);
    let sandbox = sandbox(&[("c/a", &report(4)), ("c/b", &report(4))]);
    let both = "--higher FOLDS --lower SPILLS";
    exec(&sandbox, &format!("--each c {both} --save base.toml")).exits(0);
    exec(&sandbox, "--each c --higher FOLDS --save folds.toml").exits(0);
    exec(&sandbox, &format!("--each 'c/a*' {both} --save folds.toml")).exits(2).says("has no `opt.SPILLS`");
    fs::remove_file(sandbox.path().join("folds.toml.new")).unwrap();
    sandbox.line("show folds.toml --save folds.json").exits(2).says("would read as zero");
    sandbox.line(&format!("check base.toml folds.toml {both}")).exits(2).says("the new baseline lacks");
    exec(&sandbox, &format!("--each 'c/a*' {both} --save shards/1.toml")).exits(0);
    exec(&sandbox, "--each 'c/b*' --higher FOLDS --save shards/2.toml").exits(0);
    for sides in ["base.toml shards", "shards base.toml"] {
        sandbox.line(&format!("check {sides} {both}")).exits(2).says("2.toml lacks `opt.SPILLS`");
        sandbox.line(&format!("check {sides} --higher FOLDS")).exits(0);
    }
}

#[test]
fn no_other_report_makes_up_for_one_of_llvms() {
    let [small, large] = [5, 10].map(|spills| llvm(&[("SPILLS", spills)]));
    let sandbox = sandbox(&[("r/a.stats", &small), ("r/b.stats", &large), ("r/1.json", &process(&[("FOLDS", 1)]))]);
    for base in ["s.toml", "s.json"] {
        sandbox.line(&format!("show r --lower SPILLS --save {base}")).exits(0);
        sandbox.line(&format!("check {base} r --lower SPILLS")).exits(0);
    }
    fs::remove_file(sandbox.path().join("r/b.stats")).unwrap();
    sandbox.write("r/2.json", process(&[("FOLDS", 1)]));
    for base in ["s.toml", "s.json"] {
        sandbox.line(&format!("check {base} r --lower SPILLS")).exits(2).says("2 in the base, 1 in the new");
    }
}

#[test]
fn fewer_processes_than_a_baseline_had_get_a_warning() {
    let sandbox = sandbox(&[("two/1.json", &process(&[("SPILLS", 5)])), ("two/2.json", &process(&[("SPILLS", 5)]))]);
    sandbox.line("exec --save s.toml -- sh -c 'cp two/* $RUST_STATS_DIR'").exits(0);
    sandbox.line("exec --against s.toml -- sh -c 'cp two/1.json $RUST_STATS_DIR'").exits(0).says("2 in the base, 1 in");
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
fn a_file_is_one_input_whichever_folder_its_shard_or_a_copied_baseline_starts_from() {
    let spills = |count| process(&[("SPILLS", count)]);
    let sandbox = sandbox(&[("c/b", &spills(1)), ("c/x/a", &spills(9))]);
    exec(&sandbox, "--each c/x --save s.toml").exits(0);
    exec(&sandbox, "--each c/x --save shards/1.json").exits(0);
    exec(&sandbox, "--each 'c/b*' --save shards/2.json").exits(0);
    sandbox.line("check s.toml shards").exits(0);
    exec(&sandbox, "--each c --save shards/2.json").exits(0);
    for line in ["check s.toml shards", "show shards --save all.toml"] {
        sandbox.line(line).exits(2).says("the input `x/a` is in both");
    }

    sandbox.write("old/s.toml", sandbox.read("s.toml"));
    sandbox.write("c/a", spills(1));
    sandbox.write("c/x/a", spills(19));
    exec(&sandbox, "--each c --against old/s.toml").exits(1).prints("9 -> 19");
}

#[test]
fn a_namesake_does_not_stand_in_for_a_folder_that_was_not_run() {
    let spills = |count| process(&[("SPILLS", count)]);
    let sandbox = sandbox(&[("x86/add", &spills(100)), ("arm/mul", &spills(1))]);
    exec(&sandbox, "--each x86 --each arm --save s.toml").exits(0);
    sandbox.write("arm/add", spills(90));
    exec(&sandbox, "--each arm --against s.toml --save arm.json").exits(2).says("another file of its name");
    fs::remove_dir_all(sandbox.path().join("x86")).unwrap();
    sandbox.line("check s.toml arm.json").exits(0);
    fs::remove_dir_all(sandbox.path().join("arm")).unwrap();
    sandbox.line("check s.toml arm.json").exits(2);
    sandbox.line("show arm.json --save s.toml").exits(2).says("without the corpus");
}

#[test]
fn an_empty_report_of_llvms_is_still_a_report() {
    let sandbox = sandbox(&[("c/a", &llvm(&[("FOLDS", 1)])), ("c/b", &llvm(&[]))]);
    exec(&sandbox, "--each c --higher FOLDS --save s.toml").exits(0);
    sandbox.write("c/b", llvm(&[("FOLDS", 4)]));
    exec(&sandbox, "--each c --higher FOLDS --against s.toml").exits(0).prints("1 -> 5");
}

#[test]
fn no_other_report_makes_up_for_a_file_of_plain_numbers() {
    for other in ["{}".into(), llvm(&[("LOADS", 1)]), process(&[("FOLDS", 1)])] {
        let sandbox = sandbox(&[("r/1.json", r#"{"bytes": 10}"#), ("r/2.json", r#"{"bytes": 10}"#)]);
        let run = |flags: &str| sandbox.line(&format!("exec --lower bytes {flags} -- sh -c 'cp r/* $RUST_STATS_DIR'"));
        ["s.toml", "s.json"].iter().for_each(|base| _ = run(&format!("--save {base}")).exits(0));
        sandbox.write("r/1.json", r#"{"bytes": 15}"#);
        sandbox.write("r/2.json", other);
        for base in ["s.toml", "s.json"] {
            run(&format!("--against {base}")).exits(2).says("different numbers of reports");
        }
    }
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
fn no_input_passes_by_comparison_with_another_file_of_its_name() {
    let spills = |count| process(&[("SPILLS", count)]);
    let sandbox = sandbox(&[("c/x/a", &spills(100)), ("c/y/a", &spills(50)), ("copy/a", &spills(100))]);
    for (folder, file) in [("c/x", "x.json"), ("c/x", "ci/x.toml"), ("c/y", "y.json"), ("copy", "copy.json")] {
        exec(&sandbox, &format!("--each {folder} --save {file}")).exits(0);
    }
    sandbox.line("check x.json copy.json").exits(0);
    sandbox.line("check x.json y.json").exits(2).says("y/a differ");
    sandbox.line("check x.json y.json --allow-lost").exits(0);
    sandbox.line("check ci/x.toml ci").exits(2).says("compared with itself");
    sandbox.write("old.toml", sandbox.read("ci/x.toml"));
    sandbox.write("c/a", spills(10));
    sandbox.write("c/x/a", spills(900));
    exec(&sandbox, "--each c --against old.toml").exits(2).says("`x/a` may be from the base's folder");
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

#[test]
fn within_an_input_no_process_makes_up_for_a_report_of_another_sort() {
    let script = |processes, tables| {
        let records = (0..processes).map(|_| process(&[("FOLDS", 1)]));
        let reports = records.chain((0..tables).map(|_| r#"{"bytes": 10}"#.into()));
        reports
            .zip(0..)
            .map(|(text, name)| format!("echo '{text}' > $RUST_STATS_DIR/{name}.json\n"))
            .collect::<String>()
    };
    for base in ["s.toml", "s.json"] {
        let sandbox = sandbox(&[("c/a", &script(1, 2))]);
        let run = |flag| sandbox.line(&format!("exec --each c --lower bytes {flag} {base} -- sh {{}}"));
        run("--save").exits(0);
        sandbox.write("c/new", script(1, 2));
        run("--against").exits(0);
        sandbox.write("c/a", script(2, 1));
        run("--against").exits(2).prints("reports: 2 in the base, 1 now");
    }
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

#[test]
fn two_baselines_show_that_one_of_llvms_statistics_stopped_firing() {
    let sandbox = sandbox(&[("old.stats", &llvm(&[("A", 5), ("B", 9)])), ("new.stats", &llvm(&[("A", 5)]))]);
    for side in ["old", "new"] {
        sandbox.line(&format!("show {side}.stats --higher . --save {side}.toml")).exits(0);
    }
    for sides in ["old.toml new.toml", "new.toml old.toml"] {
        sandbox.line(&format!("diff {sides}")).exits(0).prints("1 of 2 statistics changed").prints("absent");
    }
}
