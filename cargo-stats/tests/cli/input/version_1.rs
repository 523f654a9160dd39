//! A record of version 1 keeps its meaning.

use crate::support::{Sandbox, fixture};

#[test]
fn nothing_is_lost() {
    for path in ["records/version-1.json", "records/version-1-cases.json", "records/version-1-merged.json"].map(fixture)
    {
        let shown = Sandbox::new().run(&["show", &path, "--format", "record"]).exits(0);
        assert_eq!(shown.stdout, std::fs::read_to_string(path).unwrap());
    }
}

#[test]
fn cases_keep_their_meaning() {
    let outcome = Sandbox::new().run(&["show", &fixture("records/version-1-cases.json"), "--cases"]).exits(0);
    outcome.prints("2 inputs failed: b.ir, sub/c.ir").prints("1 process is unfinished").prints("a.ir  1.50 µs");
}

#[test]
fn numbers_keep_their_keys() {
    Sandbox::new()
        .run(&["show", &fixture("records/version-1.json"), "--format", "json"])
        .exits(0)
        .prints("\"kinds.COUNTER\": 18446744073709551615,")
        .prints("\"kinds.DECIMAL\": -12.000000125,")
        .prints("\"kinds.GAUGE\": 27670116110564327421,")
        .prints("\"kinds.MIN\": -9223372036854775808,")
        .prints("\"kinds.RATIO.whole\": 9007199254740993,");
}

#[test]
fn it_serves_as_a_baseline() {
    let (sandbox, base) = (Sandbox::new(), fixture("records/version-1.json"));
    // A conflict of directions would leave the gate unable to tell.
    sandbox.write("rules.toml", "[[rule]]\npattern = 'CLASH'\nignore = true\n");
    sandbox.write("new.json", std::fs::read_to_string(&base).unwrap().replace("709551615", "709551614"));
    sandbox.run(&["check", &base, &base, "--rules", "rules.toml"]).exits(0);
    sandbox.run(&["check", &base, "new.json", "--rules", "rules.toml"]).exits(1).prints("COUNTER");
}
