//! `capture_remarks`.

use stats_runtime::{Counter, Remark, RemarkKind, Scope, capture_remarks, remark, remarks_enabled};

use crate::support::{Run, when_on};
use crate::{LINES, ON, remarker};

fn say(name: &str) {
    remark!(passed, pass: "say", name: name, function: "f", "");
}

#[track_caller]
fn assert_names(remarks: &[Remark], expected: &[&str]) {
    assert_eq!(remarks.iter().map(Remark::name).collect::<Vec<_>>(), if ON { expected } else { &[] });
}

#[test]
fn it_returns_the_result_and_only_the_remarks_made_inside() {
    say("before");
    let (is_enabled, remarks) = capture_remarks(|| {
        say("inside");
        remarks_enabled(RemarkKind::Analysis, "any")
    });
    say("after");
    assert_eq!(is_enabled, ON);
    assert_names(&remarks, &["inside"]);
    assert_names(&capture_remarks(|| ()).1, &[]);
}

#[test]
fn an_outer_capture_sees_what_an_inner_one_does() {
    let (inner, outer) = capture_remarks(|| {
        say("first");
        let ((), inner) = capture_remarks(|| say("second"));
        say("third");
        inner
    });
    assert_names(&inner, &["second"]);
    assert_names(&outer, &["first", "second", "third"]);
}

#[test]
fn each_thread_captures_its_own() {
    let (theirs, ours) = capture_remarks(|| {
        let other = std::thread::spawn(|| {
            say("nobody's");
            capture_remarks(|| say("theirs")).1
        });
        let theirs = other.join().unwrap();
        say("ours");
        theirs
    });
    assert_names(&theirs, &["theirs"]);
    assert_names(&ours, &["ours"]);
}

#[test]
fn a_panic_ends_the_capture() {
    let lost = || {
        say("lost");
        panic!("as planned")
    };
    assert!(std::panic::catch_unwind(|| capture_remarks::<()>(lost)).is_err());
    assert_names(&capture_remarks(|| say("next")).1, &["next"]);
}

#[test]
fn it_ignores_the_filter_and_hides_nothing_from_other_routes() {
    let output = remarker().command().env("RUST_REMARKS", "passed").arg("capture-passes").succeeds();
    assert_eq!(output.stdout, format!("captured: {}\n", when_on(4)));
    assert_eq!(output.stderr, when_on(LINES[0]));
}

#[test]
fn a_job_that_is_stolen_in_the_arguments_counts_and_their_own_jobs_do_not() {
    #[stats_runtime::statistic]
    static JOBS: Counter;
    let outer = Scope::new();
    let work = || {
        outer.run(|| JOBS.inc());
        JOBS.add(10);
        Scope::current().run(|| JOBS.add(100));
        Scope::named("own").run(|| JOBS.add(1000));
        let own = Scope::current();
        std::thread::scope(|threads| _ = threads.spawn(|| own.run(|| JOBS.add(10_000))));
        0
    };
    capture_remarks(|| {
        outer.run(|| remark!(passed, pass: "say", name: "Cost", function: "f", "{cost}", cost = work()))
    });
    assert_eq!(JOBS.get(), u64::from(ON));
}
