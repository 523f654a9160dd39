//! `RUST_STATS_ALLOW`. The step `attempts` prints a 1 for each that is allowed, and exits if one is described.

use stats_runtime::ENABLED;

use crate::support::{Run, if_on};
use crate::{Setting, Via, after_one_warning, reporter};

const ALLOW: Setting = ("RUST_STATS_ALLOW", "allow");

#[test]
fn ranges_choose_attempts_and_only_those_are_counted() {
    let program = reporter();
    for (setting, answers) in [
        ("app.STEPS=0-1:3", "11010 00 00"),
        ("app.STEPS=9, app.STEPS=4-5", "00001 10 00"),
        ("*=none,app.STEPS@g=1", "00000 00 01"),
        ("*=none,*@..f%2C=all", "11111 11 00"),
        ("*@=1", "01000 11 11"),
    ] {
        let answers = if ENABLED { answers } else { "11111 11 11" };
        for via in Via::BOTH {
            let steps = ["attempts=5", "attempts-in-case=f,", "attempts-in-case=g", "get=app.STEPS"];
            let output = via.command(&program, &[(ALLOW, setting)]).args(steps).succeeds();
            let expected = format!("{}\n{:?}\n", answers.replace(' ', "\n"), if_on(answers.matches('1').count()));
            assert_eq!((output.stdout, output.stderr), (expected, String::new()), "{setting}");
        }
    }
}

#[test]
fn an_unknown_key_or_a_bad_range_gives_one_warning() {
    let program = reporter();
    for (setting, culprit) in [("app.STEP=1,b.C=2", "app.STEP"), ("app.STEPS=3-1", "3-1"), ("app.STEPS", "KEY=RANGES")]
    {
        let output = program.command().env(ALLOW.0, setting).arg("attempts=3").succeeds();
        assert_eq!(if ENABLED { after_one_warning(&output, culprit) } else { output.stderr }, "");
        assert_eq!(output.stdout, "111\n");
    }
}

#[test]
fn a_rule_that_meets_no_attempt_gives_one_warning() {
    let program = reporter();
    for (setting, step, culprit) in [
        ("app.STEPS=none", "attempts=0", "no counter called `allow`"),
        ("size.LARGEST=none", "attempts=3", "`size.LARGEST` never called `allow`"),
        ("app.STEPS@main=none", "attempts=3", "the case `main`"),
    ] {
        let output = program.command().env(ALLOW.0, setting).arg(step).succeeds();
        assert_eq!(if ENABLED { after_one_warning(&output, culprit) } else { output.stderr }, "");
    }
}
