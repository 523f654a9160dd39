//! What the gate could not see.

use serde_json::{Value, json};

use super::{Declare, compare, counter, keyed, record, show, sides};
use crate::support::Sandbox;

fn merged(processes: u64, lost: Option<u64>) -> Value {
    record(&[counter("COST", 10 * processes).lower()]).with("processes", processes).with("lost", lost)
}

#[test]
fn sides_that_lost_different_numbers_of_processes_are_not_judged() {
    for (base, new, code) in [
        (merged(2, Some(0)), merged(1, Some(1)), 2),
        (merged(1, Some(1)), merged(1, Some(0)), 2),
        (merged(2, Some(1)), merged(2, Some(1)), 0),
        (merged(2, None), merged(1, Some(1)), 2),
        (merged(2, None), merged(2, Some(1)), 0),
        (merged(2, None), merged(1, Some(0)), 0),
    ] {
        let sandbox = sides(&base, &new);
        assert_eq!(compare(&sandbox, "check", &[]).exits(code).stdout.contains("Passed"), code == 0);
        let allowed = compare(&sandbox, "check", &["--allow-lost"]).exits(0);
        assert_eq!(allowed.stderr.contains("processes were lost"), base["lost"] == 1 || new["lost"] == 1);
    }
}

#[test]
fn a_marker_without_its_record_is_a_lost_process() {
    let sandbox = Sandbox::new();
    sandbox.write("dir/.1-a.started", "");
    sandbox.run(&["show", "dir"]).exits(2).says("every process was lost");
    sandbox.write("dir/.2-b.started", "");
    sandbox.write("dir/2-b.json", merged(1, None).to_string());
    sandbox.run(&["show", "dir"]).exits(0).prints("from 1 process.\n1 process was lost");
    sandbox.run(&["show", "dir", "--format=record"]).exits(0).prints("\"lost\": 1").says("1 process was lost");
}

#[test]
fn missing_records_of_scopes_are_noticed() {
    let sandbox = Sandbox::new();
    for name in ["base/a", "base/b", "base/c", "new/a", "new/b"] {
        sandbox.write(&format!("{name}.json"), merged(1, None).with("processes", 0).to_string());
    }
    sandbox.run(&["show", "base"]).exits(0).prints("from 3 scopes");
    sandbox.write("base.json", sandbox.run(&["show", "base", "--format=record"]).stdout);
    for base in ["base", "base.json"] {
        sandbox.run(&["check", base, "new"]).says("numbers of scopes: 3 in the base, 2 in the new");
    }
}

#[test]
fn a_key_that_was_only_given_zero_is_unhit() {
    let listed = show(&[keyed("RULES", json!({"fired": 1, "idle": 0}))], &["--unhit"]).exits(0).prints("RULES.idle");
    assert!(!listed.stdout.contains("RULES.fired"));
}

#[test]
fn a_record_that_is_missing_counts_is_not_judged() {
    let (whole, short) = (merged(1, None), merged(1, None).with("dropped", true));
    compare(&sides(&whole, &short), "check", &["--allow-lost"]).exits(2).says("the new side is missing counts");
    compare(&sides(&short, &short), "check", &[]).exits(2).says("the base is missing counts");
}
