//! Exactly one report, however the program ends, and `flush()`.

use crate::support::{Run, when_on};
use crate::{JSON, after_the_hint, reporter};

#[track_caller]
fn stderr_after(steps: &[&str], code: i32) -> String {
    let program = reporter();
    let mut command = program.command();
    command.env("RUST_STATS", "json").args(steps).exits_with(code).stderr
}

#[test]
fn on_return() {
    assert_eq!(stderr_after(&["count", "say=last"], 0), format!("last\n{}", when_on(JSON)));
}

#[test]
fn on_process_exit() {
    assert_eq!(stderr_after(&["count", "exit=3"], 3), when_on(JSON));
    assert_eq!(stderr_after(&["count", "exit-in-thread=4"], 4), when_on(JSON));
}

#[test]
fn on_panic() {
    let stderr = stderr_after(&["count", "panic"], 101);
    assert!(stderr.contains("asked to panic"), "{stderr}");
    assert!(stderr.ends_with(when_on(JSON)), "{stderr}");
    assert_eq!(stderr.matches("app.STEPS").count(), when_on(1), "{stderr}");
}

#[test]
fn with_the_counts_of_a_thread_that_is_still_alive() {
    assert_eq!(stderr_after(&["count-in-live-thread"], 0), when_on(JSON));
}

#[test]
fn while_another_thread_holds_the_lock_of_standard_error() {
    assert_eq!(stderr_after(&["count", "lock-stderr-in-live-thread"], 0), when_on(JSON));
}

#[test]
fn when_nothing_was_counted() {
    assert_eq!(stderr_after(&[], 0), when_on("{\n\n}\n"));
}

#[test]
fn flush_reports_now_and_exit_does_not_repeat_it() {
    let stderr = stderr_after(&["count", "flush", "say=flushed"], 0);
    assert_eq!(stderr, format!("{}flushed\n", when_on(JSON)));
}

#[test]
fn exit_reports_again_after_a_change() {
    let second = JSON.replace(": 1,", ": 2,").replace("{\n", "{\n\t\"(stats).REPEAT\": 1,\n");
    assert_eq!(stderr_after(&["count", "flush", "count"], 0), when_on([JSON, &second].concat()));
}

#[test]
fn a_report_after_a_reset_is_new_work_even_if_it_is_equal() {
    assert_eq!(stderr_after(&["count", "flush", "reset", "count"], 0), when_on(JSON.repeat(2)));
}

#[test]
fn flush_prints_nothing_unless_asked_and_loses_no_later_report() {
    let output = reporter().command().args(["count", "flush", "print=json"]).succeeds();
    let report = if stats_runtime::ENABLED { output.stderr } else { after_the_hint(&output) };
    assert_eq!(report, when_on(JSON));
}

#[test]
fn a_closed_standard_error_does_not_change_the_exit_code() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let program = reporter();
    let mut command = program.command();
    command.env("RUST_STATS", "1").args(["count", "exit=3"]).stderr(writer).exits_with(3);
}
