//! Small runs in each format that the gate reads. `FOLDS` is better higher, and `SPILLS` and the maximum `DEPTH` lower.

use serde_json::{Map, Value, json};

use crate::support::{Outcome, Sandbox, seeds};

/// What one input counted, by the names of statistics in the group `opt`.
pub type Counts<'a> = &'a [(&'a str, u64)];

fn statistics<'a>(counts: impl Iterator<Item = &'a (&'a str, u64)> + Clone) -> Value {
    let names: std::collections::BTreeSet<_> = counts.clone().map(|(name, _)| *name).collect();
    let statistic = |name: &str| {
        let values = counts.clone().filter(|it| it.0 == name).map(|it| it.1);
        let (kind, value) = if name == "DEPTH" { ("max", values.max()) } else { ("counter", Some(values.sum())) };
        let better = if name == "FOLDS" { "higher" } else { "lower" };
        json!({"group": "opt", "name": name, "kind": kind, "value": value, "better": better, "file": "opt.rs"})
    };
    names.into_iter().map(statistic).collect()
}

/// The record of one process, which names no input.
pub fn process(counts: Counts<'_>) -> String {
    json!({"format": "stats-record", "version": 1, "processes": 1, "complete": true, "statistics": statistics(counts.iter())})
        .to_string()
}

/// A run as `--save` writes it. An input with no name is a process outside any input.
pub fn saved(inputs: &[(&str, Counts<'_>)]) -> String {
    let case = |(name, counts): &(&str, Counts<'_>)| {
        let values: Map<_, _> = counts.iter().map(|(name, count)| (format!("opt.{name}"), json!(count))).collect();
        json!({"path": [name], "values": values, "input": {"processes": 1, "lost": 0}})
    };
    let record = json!({
        "format": "stats-record", "version": 1, "processes": inputs.len(), "lost": 0, "complete": true,
        "marks_inputs": true, "statistics": statistics(inputs.iter().flat_map(|(_, counts)| *counts)),
        "cases": inputs.iter().filter(|(name, _)| !name.is_empty()).map(case).collect::<Value>(),
    });
    record.to_string()
}

/// A report as LLVM lays it out.
pub fn llvm(counts: Counts<'_>) -> String {
    let fired = counts.iter().filter(|(_, count)| *count > 0);
    let members: Vec<_> = fired.map(|(name, count)| format!("\t\"opt.{name}\": {count}")).collect();
    format!("{{\n{}\n}}\n", members.join(",\n"))
}

pub fn sandbox(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, text) in files {
        sandbox.write(name, text);
    }
    sandbox
}

/// Gates one file against another. In a CSV, ` / ` separates the rows.
pub fn check(extension: &str, base: &str, new: &str, flags: &str) -> Outcome {
    let [base, new] = [base, new].map(|text| if extension == "csv" { csv(text) } else { text.into() });
    let sandbox = sandbox(&[(&format!("base.{extension}"), &base), (&format!("new.{extension}"), &new)]);
    sandbox.line(&format!("check base.{extension} new.{extension} {flags}"))
}

/// Runs a corpus in which each input is the file that the workload writes.
#[cfg(unix)]
pub fn exec(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.line(&format!("exec {flags} -- sh -c 'cp \"$0\" \"$RUST_STATS_DIR/out.json\"' {{}}"))
}

/// The names of a baseline's inputs.
#[cfg(unix)]
pub fn inputs_of(baseline: &str) -> Vec<&str> {
    baseline.lines().filter_map(|line| line.strip_prefix("[input.\"")?.strip_suffix("\"]")).collect()
}

/// Returns how many of the [`seeds`] it ran.
pub fn for_seeds(count: u64, mut property: impl FnMut(&mut fastrand::Rng)) -> usize {
    for seed in seeds(count) {
        // It is shown only if the test fails.
        println!("seed {seed}");
        property(&mut fastrand::Rng::with_seed(seed));
    }
    seeds(count).count()
}

/// A table whose rows are separated by ` / `.
pub fn csv(rows: &str) -> String {
    rows.replace(" / ", "\n") + "\n"
}
