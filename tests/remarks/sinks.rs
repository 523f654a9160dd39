//! Remarks routed to the program's own code.

use crate::support::{Run, when_on};
use crate::{LINES, NAMES, names, remarker, saved, without_hint};

fn notes(names: &[&str]) -> String {
    when_on(names).iter().map(|name| format!("note: {name}\n")).collect()
}

#[test]
fn a_sink_has_its_own_filter_and_replaces_the_last_one() {
    let steps = ["print=passed", "sink=missed", "passes", "sink=analysis", "passes"];
    let output = remarker().command().args(steps).succeeds();
    assert_eq!(output.stdout, notes(&["TooCostly", "Clobbered", "Size"]));
    assert_eq!(without_hint(&output), when_on(LINES[0].repeat(2)));
}

#[test]
fn a_remark_made_by_the_sink_goes_everywhere_else() {
    let program = remarker();
    let output = program.command().args(["to-file=out", "remarking-sink", "capture-passes"]).succeeds();
    assert_eq!(output.stdout, format!("{}captured: {}\n", notes(&NAMES), when_on(8)));
    assert_eq!(names(&saved(program.file("out"))), when_on(NAMES.map(|name| [name, "Echo"]).concat()));
}

#[test]
fn a_panic_in_the_sink_reaches_the_caller_and_breaks_nothing() {
    let program = remarker();
    let output = program.command().args(["to-file=out", "panicking-sink", "catch-passes", "catch-passes"]).succeeds();
    assert_eq!(output.stdout, format!("{}panicked: {}\n", notes(&NAMES[..2]), when_on(true)).repeat(2));
    assert_eq!(names(&saved(program.file("out"))), when_on(NAMES[..2].repeat(2)));
}
