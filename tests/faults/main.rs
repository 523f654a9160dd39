//! Never lose a count, and never harm the host: awkward places, awkward ends and many processes, through
//! `crates/awkward`. Its watchdog turns a hang into death by `SIGALRM`. What needs root is in `.ci/privileged`.
#![cfg(target_os = "linux")]

#[path = "../support/mod.rs"]
mod support;

mod ends;
mod keys;
mod killed;
mod libraries;
mod memory;
mod places;
mod processes;
mod running;
mod trace;

use std::path::{Path, PathBuf};
use std::process::Command;

use stats_runtime::Snapshot;
use support::{Package, Program, files_in, if_on, read, when_on};

fn awkward() -> Program {
    Package::new("awkward").build()
}

/// Runs steps, which are separated by spaces.
fn steps(program: &Program, steps: &str) -> Command {
    let mut command = program.command();
    command.args(steps.split_whitespace());
    command
}

/// The same, with records and remarks going to `records` and `remarks`.
fn recorded(program: &Program, list: &str) -> Command {
    let mut command = steps(program, list);
    command.env("RUST_STATS_DIR", "records").env("RUST_REMARKS_FILE", "remarks");
    command
}

fn record_files(program: &Program) -> Vec<PathBuf> {
    let mut files = files_in(program.file("records"));
    files.retain(|file| !file.to_string_lossy().ends_with(".opt.yaml") && !is_marker(file));
    files
}

/// How many processes began and left no record.
fn lost(program: &Program) -> usize {
    let has_record = |marker: &Path| {
        marker.with_file_name(format!("{}.json", &marker.file_stem().unwrap().to_str().unwrap()[1..])).exists()
    };
    files_in(program.file("records")).iter().filter(|file| is_marker(file) && !has_record(file)).count()
}

fn is_marker(file: &Path) -> bool {
    file.extension().is_some_and(|it| it == "started") && file.file_name().unwrap().to_string_lossy().starts_with('.')
}

/// Merges records that follow each other. Fails unless each is whole, and there are as many as expected.
#[track_caller]
fn merge(text: &str, records: usize) -> Snapshot {
    let parse = serde_json::Deserializer::from_str(text).into_iter::<Snapshot>();
    let snapshots: Vec<_> = parse.map(|record| record.unwrap_or_else(|error| panic!("{error} in:\n{text}"))).collect();
    assert_eq!(snapshots.len(), when_on(records));
    let mut merged = Snapshot::default();
    snapshots.iter().for_each(|snapshot| merged.merge(snapshot));
    merged
}

#[track_caller]
fn merge_folder(program: &Program, records: usize) -> Snapshot {
    merge(&record_files(program).iter().map(read).collect::<String>(), records)
}

/// Checks every kind in a group, after the program has counted so many times.
#[track_caller]
fn assert_group(snapshot: &Snapshot, group: &str, times: i128) {
    let expected = [
        ("COUNTER", times),
        ("MAX", 7),
        ("MIN", -7),
        ("GAUGE", times),
        ("RATIO.part", times),
        ("RATIO.whole", 2 * times),
        ("HISTOGRAM.count", times),
        ("HISTOGRAM.sum", 3 * times),
        ("TIMER.calls", times),
        ("CLASSES.Only", times),
        ("NAMES.name", times),
    ];
    for (key, value) in expected {
        assert_eq!(snapshot.get(&format!("{group}.{key}")), if_on(value), "{group}.{key}");
    }
}

#[track_caller]
fn assert_counted(snapshot: &Snapshot, times: i128) {
    assert_group(snapshot, "main", times);
}

/// Checks the number of remarks in the file `remarks`, and that each is whole.
#[track_caller]
fn assert_remarks(program: &Program, expected: usize) {
    let text = std::fs::read_to_string(program.file("remarks")).unwrap_or_default();
    let remarks = yaml_rust2::YamlLoader::load_from_str(&text).unwrap();
    assert!(remarks.iter().all(|remark| remark["Args"][0]["String"].as_str().is_some()), "{text}");
    assert_eq!(remarks.len(), when_on(expected));
}

fn numbers<const N: usize>(line: &str) -> [i128; N] {
    line.split_whitespace().map(|number| number.parse().unwrap()).collect::<Vec<_>>().try_into().unwrap()
}
