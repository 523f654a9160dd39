//! `is_active()`: statistics are on, and someone is looking.

use crate::support::{Run, if_on, when_on};
use crate::{DIR, FILE, FILTER, FORMAT, Via, reporter};

#[test]
fn asking_for_output_makes_it_true() {
    let program = reporter();
    for via in Via::BOTH {
        for (setting, asks) in
            [((FORMAT, "text"), true), ((FILE, "report"), true), ((DIR, "records"), true), ((FILTER, "app"), false)]
        {
            let output = via.command(&program, &[setting]).arg("is-active").succeeds();
            assert_eq!(output.stdout, format!("{}\n", when_on(asks)), "{via:?} {setting:?}");
        }
    }
}

#[test]
fn set_active_switches_it_and_asks_for_no_report() {
    let steps = ["is-active", "set-active=true", "is-active", "count", "set-active=false", "is-active"];
    let output = reporter().command().args(steps).succeeds();
    assert_eq!(output.stdout, format!("false\n{}\nfalse\n", when_on(true)));
    assert_eq!(output.stderr, "");
}

#[test]
fn counting_does_not_depend_on_it() {
    let steps = ["set-active=false", "count", "get=app.STEPS"];
    let output = reporter().command().args(steps).succeeds();
    assert_eq!(output.stdout, format!("{:?}\n", if_on(1)));
}
