//! Which remarks are made.

use stats_runtime::ENABLED;

use crate::support::{Package, Run, read, when_on};
use crate::{LINES, NAMES, names, remarker, saved, without_hint};

#[test]
fn a_filter_selects_by_kind_and_pass_for_printing_and_for_the_file() {
    let cases: [(&str, &[usize]); 9] = [
        ("1", &[0, 1, 2, 3]),
        ("missed", &[1, 2]),
        ("missed=inline;passed", &[0, 1]),
        (" Missed = licm ; ANALYSIS ; ", &[2, 3]),
        ("missed=nli", &[1]),
        ("missed=^nli", &[]),
        ("missed=^(licm|inline)$", &[1, 2]),
        ("missed=licm;missed=inline", &[1, 2]),
        ("passed=licm", &[]),
    ];
    let program = remarker();
    for (case, (filter, kept)) in cases.into_iter().enumerate() {
        let lines: String = when_on(kept).iter().map(|&index| LINES[index]).collect();
        let kept: Vec<_> = when_on(kept).iter().map(|&index| NAMES[index]).collect();

        let file = format!("variable-{case}");
        let variables = [("RUST_REMARKS", filter), ("RUST_REMARKS_FILE", &file)];
        assert_eq!(program.command().envs(variables).arg("passes").succeeds().stderr, lines, "{filter}");
        assert_eq!(names(&saved(program.file(file))), kept, "{filter}");

        let file = format!("code-{case}");
        let steps = [&format!("print={filter}"), &format!("to-file={file}"), "passes"];
        assert_eq!(without_hint(&program.command().args(steps).succeeds()), lines, "{filter}");
        assert_eq!(names(&saved(program.file(file))), kept, "{filter}");
    }
}

#[test]
fn nothing_is_printed_unless_asked_for() {
    let program = remarker();
    assert_eq!(program.command().arg("passes").succeeds().stderr, "");
    for filter in ["", "0"] {
        assert_eq!(program.command().env("RUST_REMARKS", filter).arg("passes").succeeds().stderr, "");
        assert_eq!(program.command().args([&format!("print={filter}"), "passes"]).succeeds().stderr, "");
    }
}

#[test]
fn a_new_filter_reaches_remarks_that_have_run_and_overrides_the_variable() {
    let steps = ["passes", "print=analysis", "passes", "print=0", "passes", "print=passed", "passes"];
    let output = remarker().command().env("RUST_REMARKS", "missed=licm").args(steps).succeeds();
    assert_eq!(without_hint(&output), when_on([LINES[2], LINES[3], LINES[0]].concat()));
}

#[test]
fn a_bad_filter_warns_once_and_keeps_everything() {
    let program = remarker();
    for (filter, culprit) in [("mised=inline", "`mised`"), ("passed;missed=(", "`(`"), ("inline", "`inline`")] {
        let by_variable = program.command().env("RUST_REMARKS", filter).args(["passes"; 2]).succeeds();
        let in_code = program.command().args([&format!("print={filter}"), "passes", "passes"]).succeeds();
        for (stderr, source) in [(&*by_variable.stderr, "RUST_REMARKS"), (without_hint(&in_code), "remarks filter")] {
            let (warning, rest) = stderr.split_once('\n').unwrap_or_default();
            let is_named = ["stats: ", source, filter, culprit].iter().all(|part| warning.contains(part));
            assert_eq!(is_named, ENABLED, "{stderr}");
            assert_eq!(rest, when_on(LINES.concat().repeat(2)));
        }
    }
}

#[test]
fn only_a_remark_that_is_delivered_is_evaluated_and_then_once() {
    let program = remarker();
    let evaluated = |steps: &[&str]| program.command().args(steps).arg("traced").succeeds().stdout;
    for unwanted in ["print=0", "print=passed", "print=missed=licm", "sink=passed", "other-thread-captures"] {
        assert_eq!(evaluated(&[unwanted]), "", "{unwanted}");
    }
    assert_eq!(evaluated(&["print=missed=traced", "to-file=out"]), when_on("value name function loc hotness "));
}

#[test]
fn remarks_enabled_agrees_with_delivery() {
    let program = remarker();
    let cases = [
        ("print=0", [false, false]),
        ("print=passed", [false, false]),
        ("print=missed=inl", [true, false]),
        ("sink=missed=licm", [false, true]),
        ("to-file=out", [true, true]),
        ("to-dir=out-dir", [false, false]),
        ("other-thread-captures", [false, false]),
    ];
    for (step, answers) in cases {
        let output = program.command().args([step, "enabled=inline", "enabled=licm"]).succeeds();
        let [inline, licm] = when_on(answers);
        assert_eq!(output.stdout, format!("{inline}\n{licm}\n"), "{step}");
    }
}

#[test]
fn enable_remarks_works_without_counters() {
    let program = Package::program("remarker").enable_stats(false).feature("stats-runtime/enable-remarks").build();
    let variables = [("RUST_REMARKS", "1"), ("RUST_REMARKS_FILE", "out"), ("RUST_STATS", "1")];
    let output = program.command().envs(variables).args(["capture-passes", "dump-cost"]).succeeds();
    assert_eq!(output.stdout, "captured: 4\n");
    assert_eq!(output.stderr, LINES.concat());
    assert_eq!(names(&read(program.file("out"))), NAMES);

    program.command().env("RUST_REMARKS_FILE", "empty").succeeds();
    assert_eq!(read(program.file("empty")), "");
}
