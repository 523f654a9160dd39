//! Where the YAML lands.

use stats_runtime::ENABLED;

use crate::support::{Run, files_in, read, when_on};
use crate::{NAMES, names, remarker, saved, without_hint};

#[test]
fn a_file_alone_takes_every_remark_quietly_and_is_appended_to() {
    let program = remarker();
    assert_eq!(program.command().env("RUST_REMARKS_FILE", "out").arg("passes").succeeds().stderr, "");
    assert_eq!(names(&saved(program.file("out"))), when_on(&NAMES[..]));
    assert_eq!(without_hint(&program.command().args(["to-file=out", "passes"]).succeeds()), "");
    assert_eq!(names(&saved(program.file("out"))), when_on(NAMES.repeat(2)));
}

#[test]
fn the_file_is_created_even_with_no_remark() {
    let program = remarker();
    program.command().env("RUST_REMARKS_FILE", "out").succeeds();
    assert_eq!(saved(program.file("out")), "");
}

#[test]
fn percent_p_is_the_process_id() {
    let program = remarker();
    let output = program.command().env("RUST_REMARKS_FILE", "%p.%p.yaml").args(["pid", "passes"]).succeeds();
    let file = program.file(format!("{0}.{0}.yaml", output.stdout.trim()));
    assert_eq!(names(&saved(file)), when_on(&NAMES[..]));
}

#[test]
fn a_dash_is_standard_output() {
    let program = remarker();
    let output = program.command().env("RUST_REMARKS_FILE", "-").arg("passes").succeeds();
    assert_eq!(names(&output.stdout), when_on(&NAMES[..]));
    assert_eq!(program.command().args(["to-file=-", "passes"]).succeeds().stdout, output.stdout);
    assert!(!program.file("-").exists());
}

#[test]
fn a_relative_path_survives_a_change_of_directory() {
    let program = remarker();
    std::fs::create_dir(program.file("elsewhere")).unwrap();
    program.command().env("RUST_REMARKS_FILE", "out").args(["cd=elsewhere", "passes"]).succeeds();
    assert_eq!(names(&saved(program.file("out"))), when_on(&NAMES[..]));
}

#[test]
fn each_remark_goes_to_the_file_of_its_time() {
    let program = remarker();
    program.command().args(["to-file=first", "say=A", "to-file=second", "say=B"]).succeeds();
    assert_eq!(names(&saved(program.file("first"))), when_on(vec!["A"]));
    assert_eq!(names(&saved(program.file("second"))), when_on(vec!["B"]));
}

#[test]
fn flush_writes_now_and_exit_does_not_repeat_it() {
    let program = remarker();
    let output = program.command().args(["to-file=out", "say=A", "flush", "show=out", "say=B"]).succeeds();
    assert_eq!(names(&output.stdout), when_on(vec!["A"]));
    assert_eq!(names(&saved(program.file("out"))), when_on(vec!["A", "B"]));
}

#[test]
fn remarks_reach_the_file_while_the_program_runs() {
    let output = remarker().command().args(["to-file=out", "threads=250", "show=out"]).succeeds();
    assert_eq!(names(&output.stdout).len() > 900, ENABLED);
}

#[test]
fn a_file_that_cannot_be_written_warns_once_and_loses_nothing() {
    let steps = ["passes", "flush", "passes", "exit=3"];
    let output = remarker().command().env("RUST_REMARKS_FILE", "absent/out").args(steps).exits_with(3);
    let (warning, rest) = output.stderr.split_once('\n').unwrap_or_default();
    assert_eq!(warning.starts_with("stats: ") && warning.contains("absent"), ENABLED, "{output:?}");
    assert_eq!(names(rest), when_on(NAMES.repeat(2)));
}

#[test]
fn the_folder_of_records_gets_requested_remarks_in_one_file_a_process() {
    let program = remarker();
    let remarks_in = |folder| -> Vec<_> {
        let files = files_in(program.file(folder)).into_iter();
        files.filter(|path| path.to_str().unwrap().ends_with(".opt.yaml")).map(|path| names(&read(path))).collect()
    };

    program.command().env("RUST_STATS_DIR", "unasked").arg("passes").succeeds();
    assert_eq!(files_in(program.file("unasked")).len(), when_on(1));
    assert!(remarks_in("unasked").is_empty());

    let variables = [("RUST_STATS_DIR", "asked"), ("RUST_REMARKS", "passed")];
    program.command().envs(variables).args(["passes", "flush", "passes"]).succeeds();
    program.command().args(["to-dir=asked", "print=passed", "passes", "passes"]).succeeds();
    assert_eq!(files_in(program.file("asked")).len(), when_on(4));
    assert_eq!(remarks_in("asked"), when_on(vec![["Inlined"; 2]; 2]));

    program.command().envs([("RUST_STATS_DIR", "both"), ("RUST_REMARKS_FILE", "out")]).arg("passes").succeeds();
    assert_eq!(remarks_in("both"), when_on(vec![NAMES]));
    assert_eq!(names(&saved(program.file("out"))), when_on(&NAMES[..]));
}
