//! The cases in a process's record.

use serde_json::{Value, json};
use stats_runtime::ENABLED;

use crate::support::{Run, when_on};
use crate::{FORMAT, JSON, Via, reporter};

#[test]
fn the_whole_process_can_be_a_case() {
    let program = reporter();
    for via in Via::BOTH {
        let mut command = via.command(&program, &[(FORMAT, "record"), (("RUST_STATS_CASE", "case"), "a.ir")]);
        let report = command.args(["count", "count-in-case=main"]).succeeds().stderr;
        let case = |path: &[&str], steps| json!({"path": path, "values": {"app.STEPS": steps, "size.LARGEST": 40}});
        let mut cases = json!([case(&["a.ir"], 2), case(&["a.ir", "main"], 1)]);
        cases[0]["input"] = json!({"processes": 1, "lost": 0});
        assert_eq!(serde_json::from_str(&report).ok().map(|it: Value| it["cases"].clone()), ENABLED.then_some(cases));
    }
}

#[test]
fn only_a_record_of_a_run_with_cases_has_any() {
    let program = reporter();
    assert_eq!(program.command().env("RUST_STATS", "json").arg("count-in-case=main").succeeds().stderr, when_on(JSON));
    assert!(!program.command().env("RUST_STATS", "record").arg("count").succeeds().stderr.contains("cases"));
}

#[test]
fn the_main_thread_is_in_no_pool_so_its_cases_always_nest() {
    let report = reporter().command().env("RUST_STATS", "record").arg("cases-through-helper").succeeds().stderr;
    assert_eq!(report.contains(r#""path": ["outer", "inner"]"#), ENABLED, "{report}");
}
