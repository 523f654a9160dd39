//! Timers and cases that are still open when a report is written.

use std::time::Duration;
use std::{fs, thread};

use serde_json::json;
use stats_runtime::ENABLED;

use crate::support::{Program, Record, Run, files_in, read};
use crate::{awkward, is_marker, record_files, recorded};

#[track_caller]
fn assert_both_ran(program: &Program) {
    let record = Record::parse(&read(&record_files(program)[0]));
    let [outer, inner] = ["main", "handler"].map(|group| &record.statistic(group, "TIMER")["value"]);
    let [total, own, nested] =
        [&outer["total_ns"], &outer["self_ns"], &inner["total_ns"]].map(|it| it.as_u64().unwrap());
    assert!(nested >= 20_000_000 && total == own + nested, "{outer} {inner}");
    assert_eq!([&outer["calls"], &inner["calls"]], [1, 1]);
    let expected = json!([
        {"path": ["outer"], "values": {"handler.TIMER": inner, "main.TIMER": outer}, "running": true},
        {"path": ["outer", "inner"], "values": {"handler.TIMER": inner}, "running": true},
    ]);
    assert_eq!(record.0["cases"], expected);
}

#[test]
fn they_count_their_time_so_far_once_at_any_ending() {
    for ending in ["", "exit=3", "flush exit=3", "flush abort", "on-signal terminate", "interval=1 count=0 exit=3"] {
        let program = awkward();
        recorded(&program, &format!("leave-timers-running {ending}")).output().unwrap();
        assert_eq!(record_files(&program).len(), usize::from(ENABLED), "{ending}");
        if ENABLED {
            assert_both_ran(&program);
        }
    }
}

/// What the program printed, and the sums of its timer's calls and time over all its reports.
fn batches(step: &str) -> (String, [u64; 2]) {
    let output = crate::steps(&awkward(), step).env("RUST_STATS", "json").succeeds();
    let reports = serde_json::Deserializer::from_str(&output.stderr).into_iter::<serde_json::Value>();
    let reports: Vec<_> = reports.map_while(Result::ok).collect();
    let sum = |key: &str| reports.iter().filter_map(|report| report[key].as_u64()).sum();
    (output.stdout, ["main.TIMER.calls", "main.TIMER.total_ns"].map(sum))
}

#[test]
fn the_reports_of_batches_add_up_to_one_call() {
    let (whole_call, [calls, time]) = batches("time-batches");
    assert_eq!((calls, &*time.to_string()), (ENABLED.into(), whole_call.trim()));
    assert_eq!(batches("time-batches-in-task").1[0], u64::from(ENABLED));
}

#[test]
fn a_waiting_tasks_timer_starts_again_in_a_child() {
    crate::steps(&awkward(), "fork-while-task-waits").succeeds();
}

/// Kills the program as the command would, once time is up and `is_done` says so.
fn time_out(program: &Program, list: &str, is_done: impl Fn() -> bool) {
    let mut command = recorded(program, &format!("{list} work-until-killed=parked"));
    let child = crate::killed::start(command.env("__CARGO_STATS_TIME_IS_UP", "time-is-up"));
    fs::write(program.file("time-is-up"), "").unwrap();
    assert!(!ENABLED || (0..60_000).any(|_| (thread::sleep(Duration::from_millis(1)), is_done()).1));
    crate::killed::kill(child, 9);
}

#[test]
fn and_when_time_is_up() {
    let program = awkward();
    time_out(&program, "leave-timers-running", || !files_in(program.file("records")).iter().any(|it| is_marker(it)));
    if ENABLED {
        assert_both_ran(&program);
    }
}

#[test]
fn the_totals_are_saved_before_the_cases() {
    let program = awkward();
    let saved = || record_files(&program).into_iter().find(|file| file.extension().is_some_and(|it| it == "json"));
    time_out(&program, "cases=200000", || saved().is_some());
    if ENABLED {
        let record = Record::parse(&read(saved().unwrap()));
        assert_eq!(record.statistic("main", "COUNTER")["value"], 200_000);
        // The whole record may have replaced it before the kill.
        assert!(record.0["dropped_cases"] == true || record.0["cases"].as_array().unwrap().len() == 200_000);
    }
}

#[test]
fn a_child_has_none_of_its_parents_time() {
    recorded(&awkward(), "fork-while-timing").succeeds();
}
