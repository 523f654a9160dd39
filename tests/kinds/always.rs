//! The `always` feature. It has a program of its own, so that the other tests' off runs have nothing live.

use serde_json::{Value, json};
use stats_runtime::ENABLED;

use crate::support::{Package, Run};

fn expected_report() -> Value {
    let mut report = json!({
        "always.COUNT": 3, "always.MOST": 4, "always.LEAST": 5, "always.HELD": 6, "always.HELD.peak": 6,
        "always.HITS.part": 1, "always.HITS.whole": 7, "always.REASONS.Conflict": 8, "always.RULES.fold": 9,
        "always.SIZES.count": 1, "always.SIZES.sum": 10, "always.SIZES.min": 10, "always.SIZES.max": 10,
    });
    if ENABLED {
        report["always.SWITCHED"] = 1.into();
    }
    report
}

#[test]
fn every_kind_is_live_but_the_environment_is_read_only_on_request() {
    let program = Package::new("always-live").build();
    let run = |arguments: &[&str]| {
        let environment = [("RUST_STATS", "json"), ("RUST_STATS_FILTER", r"^always\.")];
        program.command().envs(environment).args(arguments).succeeds()
    };

    let unasked = run(&[]);
    let switched = u8::from(ENABLED);
    assert_eq!(unasked.stdout, format!("enabled {ENABLED}, switched {switched}, total 3, in scope 2, timed 1\n"));

    let asked = run(&["from-env"]);
    assert_eq!(serde_json::from_str::<Value>(&asked.stderr).unwrap(), expected_report());
    assert_eq!(unasked.stderr, if ENABLED { &asked.stderr } else { "" });
}
