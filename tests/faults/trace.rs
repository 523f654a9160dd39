//! `RUST_STATS_TRACE`. `.ci/trace` also gives one to Chrome's reader.

use serde_json::Value;
use stats_runtime::ENABLED;

use crate::support::{Program, Run, files_in, read, when_on};
use crate::{awkward, steps};

/// The spans of each trace, and how many it left out.
fn traces(program: &Program) -> Vec<(Vec<Value>, u64)> {
    let files = files_in(program.file("")).into_iter().filter(|file| file.extension().is_some_and(|it| it == "trace"));
    let parse = |text: String| {
        let trace: Value = serde_json::from_str(&text).unwrap();
        let spans = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X");
        (spans.cloned().collect(), trace["otherData"]["omittedSpans"].as_u64().unwrap())
    };
    files.map(read).map(parse).collect()
}

#[test]
fn timers_lie_within_their_cases_which_say_what_they_counted() {
    let (program, name) = (awkward(), format!("\"]}}\\\n\u{202e}{}", "é".repeat(40_000)));
    program.command().args(["trace=a.trace", &format!("case={name}"), "named-scope=g"]).succeeds();
    assert_eq!(traces(&program).len(), when_on(1));
    for (spans, _) in traces(&program) {
        assert_eq!(
            spans.iter().map(|span| &span["name"]).collect::<Vec<_>>(),
            ["main.TIMER", &name, "main.TIMER", "g"]
        );
        let ends = |span: &Value| [0.0, span["dur"].as_f64().unwrap()].map(|it| span["ts"].as_f64().unwrap() + it);
        for pair in spans.chunks(2) {
            assert!([ends(&pair[1])[0], ends(&pair[0])[0], ends(&pair[0])[1], ends(&pair[1])[1]].is_sorted());
            assert_eq!(["main.COUNTER", "main.MIN", "main.NAMES.name"].map(|key| &pair[1]["args"][key]), [1, -7, 1]);
        }
    }
}

#[test]
fn it_is_whole_however_the_program_ends() {
    for (ending, spans) in [("exit=3", 2000..=2000), ("panic", 2002..=2002), ("abort", 1..=1999)] {
        let program = awkward();
        steps(&program, &format!("count=2000 {ending}")).env("RUST_STATS_TRACE", "a.trace").output().unwrap();
        assert_eq!(traces(&program).first().is_some_and(|trace| spans.contains(&trace.0.len())), ENABLED, "{ending}");
    }
}

#[test]
fn short_spans_are_left_out_and_counted() {
    let program = awkward();
    steps(&program, "count=7 case")
        .envs([("RUST_STATS_TRACE", "a.trace"), ("RUST_STATS_TRACE_THRESHOLD", "1h")])
        .succeeds();
    assert_eq!(traces(&program), when_on(vec![(Vec::new(), 9)]));
}

#[test]
fn each_process_needs_a_file_of_its_own() {
    for (path, spans, warnings) in [("%p.trace", vec![2, 5], 0), ("a.trace", vec![2], 1)] {
        let program = awkward();
        let said = steps(&program, "count fork=5 count").env("RUST_STATS_TRACE", path).succeeds().stderr;
        let mut lengths: Vec<_> = traces(&program).iter().map(|trace| trace.0.len()).collect();
        lengths.sort();
        assert_eq!((lengths, said.matches("put %p in the path").count()), when_on((spans, warnings)));
    }
}

#[test]
fn spans_that_cross_become_asynchronous() {
    let program = awkward();
    steps(&program, "trace=a.trace cross-timers").succeeds();
    if ENABLED {
        let trace: Value = serde_json::from_str(&read(program.file("a.trace"))).unwrap();
        let events = &trace["traceEvents"].as_array().unwrap()[1..];
        let found: Vec<_> = events.iter().map(|event| [&event["ph"], &event["name"]]).collect();
        assert_eq!(found, [["b", "main.TIMER"], ["e", "main.TIMER"], ["X", "handler.TIMER"]]);
        assert!(events[0]["id"].is_string() && events[0]["id"] == events[1]["id"]);
    }
}

#[test]
fn open_spans_are_there_once_however_often_it_is_written() {
    let program = awkward();
    steps(&program, "trace=a.trace leave-timers-running flush count flush exit=3").exits_with(3);
    assert_eq!(traces(&program).len(), when_on(1));
    for (spans, _) in traces(&program) {
        let names: Vec<_> = spans.iter().map(|span| &span["name"]).collect();
        assert_eq!(names, ["main.TIMER", "handler.TIMER", "inner", "main.TIMER", "outer"]);
        assert!(spans[1..].iter().all(|span| span["dur"].as_f64() >= Some(20_000.0) && span["tid"] != spans[0]["tid"]));
    }
}

#[test]
fn a_file_that_takes_the_number_of_any_of_ours_is_left_alone() {
    let (program, work) = (awkward(), "count=2000 remark=2000 allow");
    crate::recorded(&program, &format!("{work} close-all-and-open=theirs {work} allow allow"))
        .envs([("RUST_STATS_TRACE", "a.trace"), ("RUST_STATS_ALLOW", "*=all"), ("__CARGO_STATS_JOURNAL", "journal")])
        .succeeds();
    assert_eq!(read(program.file("theirs")), "");
    assert_eq!(traces(&program).iter().map(|trace| trace.0.len()).sum::<usize>(), when_on(4000));
    crate::assert_remarks(&program, 4000);
    assert_eq!(std::fs::read_to_string(program.file("journal")).unwrap_or_default().lines().count(), when_on(4));
}

#[test]
fn it_is_whole_although_other_threads_are_timing_at_exit() {
    for _ in 0..40 {
        let program = awkward();
        steps(&program, "trace=a.trace keep-timing").succeeds();
        assert_eq!(traces(&program).len(), when_on(1));
    }
}
