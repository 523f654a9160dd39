//! Of a test that nextest retries, only the last attempt counts.

use crate::collect::project::{Project, RUNTIME, STATISTICS, entry};

const NEXTEST: &str = "cargo nextest run --test suite --retries 2";

/// Its program counts 100. Of its tests, `steady` counts 1, and `flaky` has this body.
fn project(flaky: &str) -> Project {
    let project = Project::for_library();
    project.package("", "app", RUNTIME);
    project.main("HITS.add(100)");
    suite(&project, flaky);
    project
}

fn suite(project: &Project, flaky: &str) {
    let text = format!(
        r#"{STATISTICS}
        #[test] fn steady() {{ HITS.inc() }}
        #[test] #[allow(unused)] fn flaky() {{
            let attempt: u32 = std::env::var("NEXTEST_ATTEMPT").unwrap().parse().unwrap();
            let folder = std::env::var("RUST_STATS_DIR").unwrap();
            let mut child = std::process::Command::new(env!("CARGO_BIN_EXE_app"));
            {flaky}
        }}"#
    );
    project.write("tests/suite.rs", &text);
}

/// The total of a workload that must lose no process.
#[track_caller]
fn hits(project: &Project, workload: &str) -> u64 {
    project.run(&format!("exec --save saved.json -- {workload}")).exits(0);
    let record = project.read("saved.json");
    assert_eq!(serde_json::from_str::<serde_json::Value>(&record).unwrap()["lost"], 0);
    entry(&record, "HITS")["value"].as_u64().unwrap()
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_retry_does_not_hide_a_loss() {
    let project = project("HITS.add(10)");
    project.run(&format!("exec --save base.toml -- {NEXTEST}")).exits(0);
    suite(&project, "HITS.add(6); assert!(attempt > 1)");
    project.run(&format!("exec --against base.toml -- {NEXTEST}")).exits(1).prints("10 -> 6");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn earlier_attempts_and_their_children_leave_nothing_however_they_ended() {
    let project = project("");
    project.write(".config/nextest.toml", "[profile.impatient]\nslow-timeout = { period = '3s', terminate-after = 1 }");
    for (ending, profile) in [
        ("panic!()", "default"),
        ("std::process::abort()", "default"),
        ("stats_runtime::report::flush(); std::process::abort()", "default"),
        ("loop { std::thread::park() }", "impatient"),
    ] {
        suite(&project, &format!("HITS.add(10); child.status().unwrap(); if attempt < 3 {{ {ending} }}"));
        assert_eq!(hits(&project, &format!("{NEXTEST} --profile {profile}")), 111, "{ending}");
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs cargo-nextest"]
fn other_runs_and_rounds_are_not_retries() {
    // Only the first run or round of all is retried, so that the others end at an earlier attempt.
    let project = project(r#"HITS.add(10); assert!(std::fs::File::create_new(folder + "/.failed").is_err())"#);
    assert_eq!(hits(&project, &format!("{NEXTEST} --stress-count 3")), 33);
    project.write("job", &format!("{NEXTEST} && {NEXTEST} && cargo run"));
    assert_eq!(hits(&project, "sh job"), 122);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_file_of_no_known_attempt_is_refused_after_a_retry() {
    let project = project("");
    for writer in [
        r#"std::fs::write(format!("{folder}/{attempt}.json"), "{\"size\": 5}").unwrap()"#,
        r#"child.env_clear().env("RUST_STATS_DIR", folder).status().unwrap()"#,
    ] {
        suite(&project, &format!("{writer};"));
        project.run(&format!("exec -- {NEXTEST}")).exits(0);
        suite(&project, &format!("{writer}; assert!(attempt > 1)"));
        project.run(&format!("exec -- {NEXTEST}")).exits(2).says("which attempt wrote it").says("--retries 0");
    }
}

#[test]
#[cfg(unix)]
fn a_retry_of_the_test_that_runs_the_command_is_none_of_the_workloads() {
    let project = project("");
    project.write("job", r#"cargo run && echo '{"size": 5}' > "$RUST_STATS_DIR/size.json""#);
    crate::support::Outcome::of(project.around_cargo("exec -- sh job").env("NEXTEST_ATTEMPT", "2")).exits(0);
}
