//! The record format, and the folder that holds a record for each process.

use std::path::PathBuf;

use serde_json::{Value, json};
use stats_runtime::ENABLED;

use crate::support::{Package, Record, Run, in_tests, read, when_on};
use crate::{DIR, FILTER, FORMAT, JSON, Via, reporter};

/// The value of `app.STEPS` in each record of a folder, in order of value.
fn steps_in(folder: PathBuf) -> Vec<u64> {
    let value = |record: &Record| record.statistic("app", "STEPS")["value"].as_u64().unwrap();
    let mut steps: Vec<_> = Record::all_in(folder).iter().map(value).collect();
    steps.sort_unstable();
    steps
}

#[test]
fn a_record_describes_each_statistic_on_a_line_and_ignores_the_filter() {
    let source = read(in_tests("crates/programs/src/bin/reporter/main.rs"));
    let declared_at = 1 + source.lines().position(|line| line.starts_with("static LARGEST")).unwrap();
    let program = reporter();
    for via in Via::BOTH {
        let text = via.count(&program, &[(FORMAT, "record"), (FILTER, "app")]).stderr;
        if !ENABLED {
            assert_eq!(text, "");
            continue;
        }
        let record = Record::parse(&text);
        for (field, expected) in [("version", json!(1)), ("processes", json!(1)), ("complete", json!(true))] {
            assert_eq!(record.0[field], expected, "{field} in {text}");
        }
        let line = text.lines().find(|line| line.contains("LARGEST")).unwrap();
        let entry: Value = serde_json::from_str(line.trim_end_matches(',')).unwrap();
        let expected = json!({
            "group": "size", "name": "LARGEST", "kind": "max", "description": "Largest size", "value": 40,
            "better": "lower", "noisy": true, "unit": "bytes",
            "crate": "reporter", "file": PathBuf::from_iter(["programs", "src", "bin", "reporter", "main.rs"]), "line": declared_at,
        });
        assert_eq!(entry, expected);
    }
}

#[test]
fn untouched_statistics_of_a_dependency_are_known() {
    for package in [Package::program("reporter"), Package::program("reporter").release()] {
        let program = package.build();
        let mut command = Via::Variable.command(&program, &[(DIR, "records")]);
        command.arg("library").succeeds();
        let values = |record: &Record| {
            ["CALLS", "UNTOUCHED", "UNTOUCHED_MAX"].map(|name| record.statistic("library", name)["value"].clone())
        };
        let found: Vec<_> = Record::all_in(program.file("records")).iter().map(values).collect();
        assert_eq!(found, when_on(vec![[json!(1), json!(0), Value::Null]]), "{package:?}");
    }
}

#[test]
fn a_folder_is_created_and_alone_prints_nothing() {
    for via in Via::BOTH {
        let program = reporter();
        let output = via.count(&program, &[(DIR, "new/records")]);
        assert_eq!(output.stdout + &output.stderr, "", "{via:?}");
        assert_eq!(steps_in(program.file("new/records")), when_on(vec![1]), "{via:?}");
    }
}

#[test]
fn a_folder_goes_with_a_printed_report() {
    let program = reporter();
    let output = Via::Variable.count(&program, &[(DIR, "records"), (FORMAT, "json")]);
    assert_eq!(output.stderr, when_on(JSON));
    assert_eq!(steps_in(program.file("records")), when_on(vec![1]));
}

#[test]
fn processes_that_run_at_once_each_leave_a_file() {
    let program = reporter();
    std::thread::scope(|scope| {
        for steps in 0..16 {
            let mut command = Via::Variable.command(&program, &[(DIR, "records")]);
            scope.spawn(move || command.args(vec!["count"; steps]).succeeds());
        }
    });
    assert_eq!(steps_in(program.file("records")), when_on(Vec::from_iter(0..16)));
}

#[test]
fn a_later_report_replaces_the_file_of_the_process() {
    let program = reporter();
    let mut command = Via::Variable.command(&program, &[(DIR, "records")]);
    command.args(["count", "flush", "count", "flush", "count"]).succeeds();
    assert_eq!(steps_in(program.file("records")), when_on(vec![3]));
}
