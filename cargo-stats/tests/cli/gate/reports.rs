//! A saved run shows which reports it had, so that none can go missing behind another.

use std::fs;

use super::files::{exec, llvm, process, sandbox};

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
