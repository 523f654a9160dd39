//! Many writers, and sudden ends: every record is whole, and none is lost.

use std::collections::BTreeMap;
use std::io::Read;

use crate::support::{Run, when_on};
use crate::{NAMES, names, records, remarker, saved};

const THREADS: usize = 4;
const PROCESSES: usize = 4;

/// How many remarks each thread wrote. Fails unless each thread's are whole, in order and without a gap.
#[track_caller]
fn counts_by_thread(text: &str) -> Vec<usize> {
    let mut counts = BTreeMap::new();
    for record in records(text) {
        let count: &mut usize = counts.entry(record["Function"].as_str().unwrap().to_owned()).or_default();
        assert_eq!(record["Args"][0]["index"].as_str(), Some(&*count.to_string()));
        assert_eq!(record["Args"][1]["padding"].as_str(), Some(&*"x".repeat(300)));
        *count += 1;
    }
    counts.into_values().collect()
}

#[test]
fn threads_and_processes_share_one_file() {
    let program = remarker();
    let start = |_| program.command().env("RUST_REMARKS_FILE", "out").arg("threads=250").spawn().unwrap();
    for mut child in [(); PROCESSES].map(start) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(counts_by_thread(&saved(program.file("out"))), when_on(vec![250; PROCESSES * THREADS]));
}

#[test]
fn threads_and_processes_share_one_pipe() {
    let program = remarker();
    let (mut reader, writer) = std::io::pipe().unwrap();
    let children = [(); PROCESSES].map(|()| {
        let mut command = program.command();
        command.env("RUST_REMARKS_FILE", "-").arg("threads=250").stdout(writer.try_clone().unwrap()).spawn().unwrap()
    });
    drop(writer);
    let mut text = String::new();
    reader.read_to_string(&mut text).unwrap();
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(counts_by_thread(&text), when_on(vec![250; PROCESSES * THREADS]));
}

#[test]
fn printed_lines_do_not_mix() {
    let output = remarker().command().env("RUST_REMARKS", "1").arg("threads=100").succeeds();
    let line = |index| format!("remark: <unknown>:0:0: {index}{:x<300} [-Rpass=count]", "");
    let mut expected: Vec<_> = (0..100).flat_map(|index| vec![line(index); THREADS]).collect();
    let mut lines: Vec<_> = output.stderr.lines().collect();
    expected.sort();
    lines.sort_unstable();
    assert_eq!(lines, when_on(expected));
}

#[test]
fn exit_and_panic_lose_nothing() {
    let program = remarker();
    for (end, code) in [("exit=3", 3), ("panic", 101)] {
        program.command().env("RUST_REMARKS_FILE", end).args(["passes", end]).exits_with(code);
        assert_eq!(names(&saved(program.file(end))), when_on(&NAMES[..]));
    }
}

#[test]
fn exit_while_threads_are_writing_leaves_whole_records() {
    let program = remarker();
    for run in 0..5 {
        let file = run.to_string();
        program.command().env("RUST_REMARKS_FILE", &file).args(["endless-threads=20", "exit=3"]).exits_with(3);
        let counts = counts_by_thread(&saved(program.file(file)));
        assert_eq!(counts.iter().filter(|&&count| count >= 20).count(), when_on(THREADS));
    }
}
