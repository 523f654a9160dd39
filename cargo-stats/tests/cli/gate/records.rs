//! A run of the model as a record, or as scripts that write one.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::model::{KINDS, Piece, Run, Update, WHOLE};

type Counted<'a> = Vec<&'a Update>;

fn counted(piece: &Piece) -> Counted<'_> {
    piece.updates.iter().collect()
}

fn value(kind: usize, counted: &Counted<'_>) -> Value {
    let of_kind = || counted.iter().filter(|update| update.kind == kind);
    let amounts = || of_kind().map(|update| update.amount);
    let (count, sum, min, max) = (amounts().count() as i64, amounts().sum::<i64>(), amounts().min(), amounts().max());
    let mut sums = BTreeMap::<_, i64>::new();
    match KINDS[kind] {
        "counter" => json!(sum),
        "max" => json!(max),
        "min" => json!(min),
        "gauge" => json!({"level": 0, "peak": max}),
        "ratio" => json!({"part": sum, "whole": WHOLE * count}),
        "timer" => json!({"calls": count, "total_ns": sum, "self_ns": sum}),
        "histogram" => {
            amounts().for_each(|amount| *sums.entry(amount).or_default() += 1);
            let buckets: Vec<_> = sums.iter().map(|(amount, count)| json!([amount, amount, count])).collect();
            json!({"count": count, "sum": sum, "min": min, "max": max, "buckets": buckets})
        }
        _ => {
            of_kind().for_each(|it| *sums.entry(it.key as i64).or_default() += it.amount);
            let keys: BTreeMap<_, _> = sums.iter().map(|(key, sum)| (format!("k{key}"), sum)).collect();
            json!({"keys": keys, "overflow": 0})
        }
    }
}

fn case(path: Vec<&str>, counted: &Counted<'_>, has_gauges: bool) -> Value {
    let kinds = counted.iter().map(|update| update.kind).filter(|kind| has_gauges || KINDS[*kind] != "gauge");
    let values: BTreeMap<_, _> = kinds.map(|kind| (format!("p.{}", KINDS[kind]), value(kind, counted))).collect();
    json!({"path": path, "values": values})
}

fn inner_cases(outer: &[&str], piece: &Piece) -> Vec<Value> {
    let paths: BTreeSet<_> =
        piece.updates.iter().flat_map(|it| (1..=it.path.len()).map(|depth| &it.path[..depth])).collect();
    let within = |path| counted(piece).into_iter().filter(|update| update.path.starts_with(path)).collect();
    paths.into_iter().map(|path| case([outer, path].concat(), &within(path), false)).collect()
}

fn record(run: &Run, counted: &Counted<'_>, cases: Vec<Value>) -> Value {
    let statistics = run.declared.iter().enumerate().map(|(kind, declared)| {
        let value = value(kind, counted);
        let better = declared.worse.map(|worse| if worse == Ordering::Less { "higher" } else { "lower" });
        json!({
            "group": "p", "name": KINDS[kind], "kind": KINDS[kind], "better": better, "file": "p.rs",
            "noisy": declared.is_noisy, "value": value,
        })
    });
    json!({
        "format": "stats-record", "version": 1, "processes": 1, "complete": true, "marks_inputs": true,
        "statistics": statistics.collect::<Value>(), "cases": cases,
    })
}

/// As `--save` writes it.
pub fn saved(run: &Run) -> String {
    saved_with(run, None)
}

/// `outside` is work in no case. Beside inputs, it is a process of its own.
pub fn saved_with(run: &Run, outside: Option<&Piece>) -> String {
    let mut cases = Vec::new();
    for (name, piece) in &run.pieces {
        let mut outermost = case(vec![name], &counted(piece), run.has_inputs);
        if run.has_inputs {
            outermost["input"] = json!({"processes": u64::from(!piece.has_no_record), "lost": piece.lost});
            outermost["failed"] = json!(piece.failure);
        }
        cases.push(outermost);
        cases.extend(inner_cases(&[name], piece));
    }
    let mut record = record(run, &run.pieces.values().chain(outside).flat_map(counted).collect(), cases);
    record["lost"] = json!(run.pieces.values().map(|piece| piece.lost).sum::<u64>());
    if run.has_inputs {
        record["processes"] = json!(run.pieces.values().chain(outside).filter(|piece| !piece.has_no_record).count());
    }
    record.to_string()
}

/// A shell script that leaves what the runtime would for one input, and ends as that does.
#[cfg(unix)]
pub fn script(run: &Run, piece: &Piece) -> String {
    let record = record(run, &counted(piece), inner_cases(&[], piece));
    let mut lines = vec!["cd \"$RUST_STATS_DIR\"".to_owned()];
    lines.extend((!piece.has_no_record).then(|| format!("echo '{record}' > 1.json")));
    lines.extend((0..piece.lost).map(|number| format!(": > .child-{number}.started")));
    lines.extend(piece.failure.map(|how| match how.split(' ').next() {
        Some("exit") => "exit 1".into(),
        Some("signal:") => "kill -KILL $$".into(),
        _ => "kill -TERM $$".into(),
    }));
    lines.join("\n")
}
