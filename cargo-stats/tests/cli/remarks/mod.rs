//! `cargo stats remarks`.

mod changes;
mod faults;
mod headers;
mod reading;
mod summary;

use crate::support::{Outcome, Sandbox, fixture};

fn llvms(name: &str) -> String {
    std::fs::read_to_string(fixture(&format!("llvm/remarks/{name}.opt.yaml"))).unwrap()
}

/// Runs the command on standard input.
fn remarks(input: impl AsRef<[u8]>, flags: &[&str]) -> Outcome {
    Sandbox::new().run_with_input(&[&["remarks", "-"], flags].concat(), input)
}

/// The rows of a run that succeeds without a warning, less the headings.
#[track_caller]
fn rows(outcome: Outcome) -> Vec<String> {
    let outcome = outcome.exits(0);
    assert_eq!(outcome.stderr, "");
    outcome.stdout.lines().skip(1).map(Into::into).collect()
}

#[track_caller]
fn csv(input: impl AsRef<[u8]>) -> Vec<String> {
    rows(remarks(input, &["--format", "csv"]))
}

/// A remark of eight lines about a call in `main`.
fn call(kind: &str, callee: &str, line: u32, cost: i32) -> String {
    format!(
        "--- !{kind}\nPass: inline\nName: Call\nDebugLoc: {{ File: 'src/a.c', Line: {line}, Column: 3 }}\n\
         Function: main\nArgs: [{{ Callee: '{callee}' }}, {{ String: ' costs ' }},\n  {{ Cost: '{cost}' }}]\n...\n"
    )
}

fn with_hotness(remark: &str, hotness: u64) -> String {
    remark.replace("Args:", &format!("Hotness: {hotness}\nArgs:"))
}
