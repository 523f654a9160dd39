//! `cargo stats show` over a large build's files, against the Python loop that it replaces.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::Result;
use crate::harness::{Table, process};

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

struct Sample {
    seconds: f64,
    cpu_seconds: f64,
    megabytes: f64,
    totals: BTreeMap<String, u64>,
}

pub fn run() -> Result {
    let tool = build_command()?;
    let scratch = tempfile::tempdir()?;
    let (small, large) = (scratch.path().join("small"), scratch.path().join("large"));
    write_files(&small, &large)?;

    let usage = scratch.path().join("usage");
    let ours = |folder| measure(&usage, |time| time.arg(&tool).args(["show", "--format=json"]).arg(folder));
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let python = measure(&usage, |time| time.args(["python3", "-c", PYTHON]).arg(&small))?;
        let (once, tenfold) = (ours(&small)?, ours(&large)?);
        let expected = python.totals.iter().map(|(key, total)| (key.clone(), total * 10));
        if once.totals != python.totals || tenfold.totals != expected.collect() {
            return Err("cargo stats and Python disagree on the totals".into());
        }
        rounds.push([once, python, tenfold]);
    }

    let medians = |figure: &dyn Fn(&Sample, &Sample) -> f64| {
        [0, 1, 2].map(|row| {
            let mut figures: Vec<_> = rounds.iter().map(|round| figure(&round[row], &round[0])).collect();
            figures.sort_by(f64::total_cmp);
            figures[ROUNDS / 2]
        })
    };
    let times = |time: fn(&Sample) -> f64| {
        let ratios = medians(&|own, base| time(own) / time(base));
        medians(&|own, _| time(own)).into_iter().zip(ratios).map(|(time, ratio)| format!("{time:.2} ({ratio:.1}x)"))
    };
    let mut table = Table::new("Program", ["**cargo stats**", "Python's `json`", "**cargo stats**"]);
    table.column("Files", [FILES, FILES, FILES * 10].map(|files| files.to_string()));
    table.column("Seconds", times(|sample| sample.seconds));
    table.column("CPU seconds", times(|sample| sample.cpu_seconds));
    table.column("Peak MB", medians(&|own, _| own.megabytes).map(|megabytes| format!("{megabytes:.1}")));
    println!("{table}");
    Ok(())
}

fn build_command() -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let options = ["build", "--release", "--package=cargo-stats", "--target-dir=target"];
    process::output_of(Command::new(env!("CARGO")).args(options).current_dir(&root))?;
    Ok(root.join("target/release/cargo-stats"))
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

/// Runs what `command` appends to GNU time.
fn measure(usage: &Path, command: impl FnOnce(&mut Command) -> &mut Command) -> Result<Sample> {
    let start = Instant::now();
    let output = process::output_of(command(Command::new("time").args(["-f", "%U %S %M", "-o"]).arg(usage)))?;
    let seconds = start.elapsed().as_secs_f64();
    let figures: Vec<f64> = fs::read_to_string(usage)?.split_whitespace().flat_map(str::parse).collect();
    let [user, system, kibibytes] = figures[..] else { return Err("this section needs GNU time".into()) };
    let totals = serde_json::from_str(&output)?;
    Ok(Sample { seconds, cpu_seconds: user + system, megabytes: kibibytes * 1024.0 / 1e6, totals })
}
