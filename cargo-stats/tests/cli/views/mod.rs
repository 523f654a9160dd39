//! `show`, `diff` and `check`, on records that the tests write.

mod cases;
mod check;
mod coverage;
mod diff;
mod formats;
mod growth;
mod rules;
mod show;
mod summary;

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

/// A statistic of the group `p`.
fn statistic(name: &str, kind: &str, value: Value) -> Value {
    json!({
        "group": "p", "name": name, "kind": kind, "value": value, "description": format!("About {name}"),
        "better": null, "noisy": false, "unit": "count", "crate": "app", "file": "src/p.rs", "line": 7,
    })
}

fn counter(name: &str, value: u64) -> Value {
    statistic(name, "counter", json!(value))
}

fn ratio(name: &str, part: u64, whole: u64) -> Value {
    statistic(name, "ratio", json!({"part": part, "whole": whole}))
}

fn keyed(name: &str, keys: Value) -> Value {
    statistic(name, "keyed", json!({"keys": keys, "overflow": 0}))
}

fn timer(name: &str, total_ns: u64) -> Value {
    statistic(name, "timer", json!({"calls": 2, "total_ns": total_ns, "self_ns": 900})).with("noisy", true)
}

/// The values are in rising order.
fn histogram(name: &str, values: &[i64]) -> Value {
    let buckets: Vec<_> = values.chunk_by(i64::eq).map(|same| json!([same[0], same[0], same.len()])).collect();
    let (sum, min, max) = (values.iter().sum::<i64>(), values.first(), values.last());
    statistic(name, "histogram", json!({"count": values.len(), "sum": sum, "min": min, "max": max, "buckets": buckets}))
}

trait Declare: Sized {
    fn with(self, field: &str, value: impl Into<Value>) -> Self;

    fn higher(self) -> Self {
        self.with("better", "higher")
    }

    fn lower(self) -> Self {
        self.with("better", "lower")
    }
}

impl Declare for Value {
    fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self[field] = value.into();
        self
    }
}

fn record(statistics: &[Value]) -> Value {
    json!({"format": "stats-record", "version": 1, "processes": 1, "complete": true, "statistics": statistics})
}

/// The files `base.json` and `new.json`.
fn sides(base: impl ToString, new: impl ToString) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("base.json", base.to_string());
    sandbox.write("new.json", new.to_string());
    sandbox
}

fn compare(sandbox: &Sandbox, command: &str, flags: &[&str]) -> Outcome {
    sandbox.run(&[&[command, "base.json", "new.json"], flags].concat())
}

fn show(statistics: &[Value], flags: &[&str]) -> Outcome {
    Sandbox::new().run_with_input(&[&["show", "-"], flags].concat(), record(statistics).to_string())
}

/// Its lines, with each run of spaces as one.
fn lines(outcome: &Outcome) -> Vec<String> {
    outcome.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}
