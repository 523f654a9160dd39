//! Ways to fool a gate that the random runs do not reach, and what the gate then says.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

fn spills(value: u64) -> Value {
    json!({"group": "p", "name": "SPILLS", "kind": "counter", "value": value, "better": "lower", "file": "p.rs"})
}

/// With outermost cases that spill so much. `mark` is `Some(true)` for inputs, and `None` for a record that does not say.
fn record(cases: &[(&str, u64)], mark: Option<bool>) -> Value {
    let input = (mark == Some(true)).then(|| json!({"processes": 1, "lost": 0}));
    let listed =
        cases.iter().map(|(name, count)| json!({"path": [name], "values": {"p.SPILLS": count}, "input": input}));
    json!({
        "format": "stats-record", "version": 1, "complete": true, "marks_inputs": mark.is_some(),
        "processes": if input.is_some() { cases.len() } else { 1 },
        "statistics": [spills(cases.iter().map(|case| case.1).sum())], "cases": listed.collect::<Value>(),
    })
}

fn compare(command: &str, base: &Value, new: &Value, flags: &[&str]) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("base.json", base.to_string());
    sandbox.write("new.json", new.to_string());
    sandbox.write("typo.toml", "[[rule]]\npattern = 'SPILS'\nmax = 64");
    sandbox.write("loose.toml", "[[rule]]\npattern = 'SPILS'\ntolerance = 1");
    sandbox.run(&[&[command, "base.json", "new.json"], flags].concat())
}

#[test]
fn a_record_that_does_not_mark_its_inputs_is_read_as_the_other_side_is() {
    let (one, two) = (&[("main", 10)][..], &[("main", 10), ("more", 5000)][..]);
    for (marks, grown, shrunk) in [
        ([Some(false), Some(false)], 1, 0),
        ([None, Some(false)], 1, 0),
        ([Some(false), None], 1, 0),
        ([None, Some(true)], 0, 1),
        ([Some(true), None], 0, 1),
        ([None, None], 0, 1),
    ] {
        compare("check", &record(one, marks[0]), &record(two, marks[1]), &[]).exits(grown).prints("more");
        compare("check", &record(two, marks[0]), &record(one, marks[1]), &[]).exits(shrunk).prints("more");
    }
}

#[test]
fn bare_totals_stand_for_inputs_only_if_they_are_of_as_many_processes() {
    let (inputs, mut totals) = (record(&[("a", 1), ("b", 2)], Some(true)), record(&[], None));
    totals["statistics"] = json!([spills(3)]);
    compare("check", &totals, &inputs, &[]).exits(2).says("does not name its inputs");
    compare("check", &inputs, &totals, &[]).exits(1).prints("2 inputs are gone");
    compare("check", &inputs, &totals, &["--case-tolerance=off"]).exits(2).says("different numbers of reports");
    totals["processes"] = json!(2);
    compare("check", &inputs, &totals, &["--case-tolerance=off"]).exits(0);
    compare("check", &totals, &inputs, &[]).exits(0).says("only the totals are judged");
}

#[test]
fn a_declaration_that_stops_the_judging_fails_unless_a_flag_takes_over() {
    let base = record(&[("a", 1)], Some(true));
    for (field, value, why, with_flag) in [
        ("noisy", json!(true), "now declared noisy", 0),
        ("better", json!(null), "no longer declares `better`", 0),
        ("better", json!("higher"), "the other way", 0),
        ("unit", json!("bytes"), "its unit was count, and is now bytes", 1),
    ] {
        let mut new = base.clone();
        new["statistics"][0][field] = value;
        compare("check", &base, &new, &[]).exits(1).prints(why);
        compare("check", &base, &new, &["--lower=SPILLS"]).exits(with_flag);
    }
}

#[test]
fn a_rule_that_matches_nothing_is_exit_2_only_if_it_would_tighten() {
    let same = record(&[("a", 1)], Some(true));
    compare("check", &same, &same, &["--rules=typo.toml"]).exits(2).says("typo.toml:1 matches no statistic");
    compare("check", &same, &same, &["--lower=SPILS"]).exits(2).says("matches no statistic");
    compare("check", &same, &same, &["--rules=loose.toml"])
        .exits(0)
        .says("warning: the rule at loose.toml:1 matches no");
}

#[test]
fn diff_pairs_as_the_gate_does() {
    let (base, mut new) = (record(&[("a", 100), ("b", 10)], Some(true)), record(&[("a", 1), ("b", 11)], Some(true)));
    new["cases"][0]["failed"] = json!("timed out after 1 s");
    compare("diff", &base, &new, &[]).exits(0).prints("1 worse").prints("fails: timed out");
    for flags in [&["--format=csv"][..], &["--format=csv", "--cases"]] {
        let outcome =
            compare("diff", &base, &new, flags).prints(",10,11,1,10,changed,worse,").says("1 input is left out");
        assert!(!outcome.stdout.contains("better"));
    }
}

#[test]
fn an_input_has_one_name_however_its_accents_are_stored() {
    let [composed, decomposed] =
        ["caf\u{e9}.ir", "cafe\u{301}.ir"].map(|name| record(&[(name, 1), ("cafz", 2)], Some(true)));
    compare("check", &composed, &decomposed, &["--exact"]).exits(0).prints("over 2 cases");
}

#[test]
fn a_failure_inside_an_input_is_not_passed_over() {
    let mut run = record(&[("a", 1), ("b", 2)], Some(true));
    run["cases"][0]["failed"] = json!("exit status: 1");
    let sandbox = Sandbox::new();
    ["base", "new"].into_iter().for_each(|side| _ = sandbox.write(&format!("{side}/shard.json"), run.to_string()));
    sandbox.run(&["check", "base", "new", "--by-file"]).exits(2).says("inputs of its own");
}

#[test]
fn a_process_that_is_lost_is_charged_to_the_input_in_its_marker() {
    let sandbox = Sandbox::new();
    for (side, input) in [("base", "a"), ("new", "b")] {
        sandbox.write(&format!("{side}/1.json"), record(&[("a", 1), ("b", 2)], Some(true)).to_string());
        sandbox.write(&format!("{side}/.2.started"), input);
    }
    sandbox.run(&["check", "base", "new"]).exits(2).says("in `a`, processes were lost: 1 in the base, 0 in the new");
}

#[test]
fn a_merged_level_above_the_peak_is_not_shown() {
    let mut run = record(&[], None);
    run["statistics"] = json!([{"group": "p", "name": "HELD", "kind": "gauge", "value": {"level": 9, "peak": 5}}]);
    let shown = Sandbox::new().run_with_input(&["show", "-"], run.to_string()).exits(0).prints("5  peak").stdout;
    assert!(!shown.contains("ends at"), "{shown}");
}

#[test]
fn a_log_whose_report_has_an_unknown_prefix_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/good.log", "{\n\t\"g.A\": 1\n}\n");
    sandbox.write("logs/json.log", "job 7 | {\njob 7 | \t\"g.A\": 1\njob 7 | }\n");
    sandbox.write("logs/text.log", "job 7 |      ... Statistics Collected ...\njob 7 | 1 g - A\n");
    sandbox.run(&["show", "logs"]).exits(0).says("json.log:2 and 1 more: this report's lines have a prefix");
}
