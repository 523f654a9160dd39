//! `cargo stats show` over a large build's files, against the Python loop that it replaces.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Result;
use crate::harness::Table;
use crate::harness::program::{self, Run, measure};

const FILES: usize = 10_000;
const KEYS: usize = 500;
const ROUNDS: usize = 7;

const PYTHON: &str = "
import json, os, sys
total = {}
for entry in os.scandir(sys.argv[1]):
    with open(entry.path) as file:
        for key, value in json.load(file).items():
            total[key] = total.get(key, 0) + value
json.dump(total, sys.stdout)
";

pub fn run() -> Result {
    let tool = program::build_cargo_stats()?;
    let scratch = tempfile::tempdir()?;
    let (small, large) = (scratch.path().join("small"), scratch.path().join("large"));
    write_files(&small, &large)?;

    let ours = |folder| measure(|time| time.arg(&tool).args(["show", "--format=json"]).arg(folder));
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let python = measure(|time| time.args(["python3", "-c", PYTHON]).arg(&small))?;
        let (once, tenfold) = (ours(&small)?, ours(&large)?);
        let totals = |run: &Run| serde_json::from_str::<BTreeMap<String, u64>>(&run.output);
        let expected = totals(&python)?;
        if totals(&once)? != expected
            || totals(&tenfold)? != expected.into_iter().map(|(key, total)| (key, total * 10)).collect()
        {
            return Err("cargo stats and Python disagree on the totals".into());
        }
        rounds.push([once, python, tenfold]);
    }

    let mut table = Table::new("Program", ["**cargo stats**", "Python's `json`", "**cargo stats**"]);
    table.column("Files", [FILES, FILES, FILES * 10].map(|files| files.to_string()));
    program::add_columns(&mut table, &rounds);
    println!("{table}");
    Ok(())
}

/// As in a real build, files differ in which keys they have. The large folder has ten links to each.
fn write_files(small: &Path, large: &Path) -> Result {
    fs::create_dir(small)?;
    fs::create_dir(large)?;
    for file in 0..FILES {
        let scramble = |key: usize| ((file * 1000 + key) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        let line = |index: usize| {
            let (key, value) = (index * 2 + scramble(index) as usize % 2, 1 + (scramble(index) >> (14 + index % 16)));
            format!("\t\"some-pass-{:02}.NumThingsTransformed{key:03}\": {value}", key / 10)
        };
        let path = small.join(format!("{file}.stats"));
        fs::write(&path, format!("{{\n{}\n}}\n", (0..KEYS).map(line).collect::<Vec<_>>().join(",\n")))?;
        (0..10).try_for_each(|link| fs::hard_link(&path, large.join(format!("{file}-{link}.stats"))))?;
    }
    Ok(())
}
