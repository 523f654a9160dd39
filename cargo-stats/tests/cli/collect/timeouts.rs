//! `--each --timeout`, which keeps the counts of a workload without touching its signals.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::project::Project;

/// Writes a record as the runtime would, with `$1` hits, all in a case that is running.
const WRITE_RECORD: &str = r#"
    record() {
        printf '{"format": "stats-record", "version": 1, "processes": 1, "unfinished": 1, "complete": true,
            "statistics": [{"group": "t", "name": "HITS", "kind": "counter", "value": %s}],
            "cases": [{"path": ["stuck"], "values": {"t.HITS": %s}, "running": true}]}' $1 $1 > .partial
        mv .partial 1.json
    }
    cd "$RUST_STATS_DIR"
    : > .1.started
    until [ -e "$__CARGO_STATS_TIME_IS_UP" ]; do sleep 0.05; done
"#;

/// Runs a script that does `rest` once its time is up. Returns the saved cases, and how long it all took.
fn time_out(rest: &str) -> (Value, Duration) {
    let project = Project::empty();
    project.write("job", &format!("{WRITE_RECORD}{rest}"));
    let start = Instant::now();
    let outcome = project.run("exec --each job --timeout 1 --save saved.json -- sh {}").exits(2);
    outcome.says("job: failed (timed out after 1 s) in stuck");
    (saved_cases(&project), start.elapsed())
}

fn saved_cases(project: &Project) -> Value {
    serde_json::from_str::<Value>(&project.read("saved.json")).unwrap()["cases"].take()
}

#[test]
fn a_record_that_is_still_growing_is_waited_for() {
    let grow = "for step in 1 2 3 4 5 6; do sleep 0.5; echo >> .growing; done";
    let (cases, _) = time_out(&format!("record 1; {grow}; record 2; rm .1.started; sleep 600"));
    assert_eq!(cases[1], json!({"path": ["job", "stuck"], "values": {"t.HITS": 2}, "running": true}));
}

#[test]
fn a_process_that_falls_silent_is_ended() {
    let (cases, elapsed) = time_out("record 1; sleep 600");
    assert_eq!(cases[0]["values"], json!({"t.HITS": 1}));
    assert!(elapsed < Duration::from_secs(20), "{elapsed:?}");
}

#[test]
fn success_after_the_limit_is_still_a_timeout() {
    let (cases, _) = time_out("record 1; exit 0");
    assert_eq!(cases[0]["failed"], "timed out after 1 s");
}

#[test]
fn the_counts_are_kept_and_the_signals_left_alone() {
    let project = Project::new(
        r#"unsafe extern "C" { safe fn signal(number: i32, handler: usize) -> usize; }
        const DEFAULT: usize = 0;
        const IGNORE: usize = 1;
        HITS.inc();
        // A shell's background job inherits SIGINT ignored.
        let (interrupt, terminate) = (signal(2, DEFAULT), signal(15, DEFAULT));
        assert!(matches!(interrupt, DEFAULT | IGNORE) && terminate == DEFAULT, "a signal has a handler");
        stats_runtime::case("done", || HITS.add(10));
        stats_runtime::case("outer", || stats_runtime::case("stuck", || { HITS.add(100); loop { std::thread::park() } }));"#,
    );
    project.write("a.in", "");
    let outcome = project.run("run --each a.in --timeout 2 --save saved.json -- {}").exits(2);
    outcome.says("a.in: failed (timed out after 2 s) in outer > stuck");
    let cases = saved_cases(&project);
    assert_eq!((&cases[0]["values"], &cases[0]["failed"]), (&json!({"t.HITS": 111}), &json!("timed out after 2 s")));
    assert_eq!(cases[1], json!({"path": ["a.in", "done"], "values": {"t.HITS": 10}}));
    assert_eq!(cases[3], json!({"path": ["a.in", "outer", "stuck"], "values": {"t.HITS": 100}, "running": true}));
    project.run("show saved.json").exits(0).prints("1 input failed: a.in (in outer > stuck).");
}
