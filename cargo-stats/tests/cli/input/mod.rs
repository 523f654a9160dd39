//! Reading and merging, seen through `show`.

mod folders;
mod merging;
mod refusals;
mod saved;
mod version_1;

use serde_json::Value;

use crate::support::{Outcome, Sandbox, fixture};

fn sample(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("llvm/{name}"))).unwrap()
}

/// LLVM's text report with these rows.
pub fn table(rows: &str) -> String {
    let rule = format!("==={}===", "-".repeat(73));
    format!("{rule}\n                          ... Statistics Collected ...\n{rule}\n\n{rows}\n\n")
}

/// A record of group `g`, with one statistic a line from line 2. Each is a name, a kind and a value.
fn record(statistics: &[(&str, &str, &str)]) -> String {
    let line = |(name, kind, value): &(&str, &str, &str)| {
        format!(r#"{{"group": "g", "name": "{name}", "kind": "{kind}", "value": {value}}}"#)
    };
    let header = r#""format": "stats-record", "version": 1, "processes": 1, "complete": true"#;
    format!("{{{header}, \"statistics\": [\n{}\n]}}\n", statistics.iter().map(line).collect::<Vec<_>>().join(",\n"))
}

/// Shows a file named `in` in a format.
fn show(content: impl AsRef<[u8]>, format: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("in", content);
    sandbox.run(&["show", "in", "--format", format])
}

#[track_caller]
fn json(outcome: Outcome) -> Value {
    serde_json::from_str(&outcome.exits(0).stdout).unwrap()
}

#[track_caller]
fn refused(content: impl AsRef<[u8]>, message: &str) {
    assert_eq!(show(content, "json").exits(2).says(message).stdout, "");
}
