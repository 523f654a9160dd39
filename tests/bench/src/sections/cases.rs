//! Recording and comparing many cases, against the same comparison in Python.

use std::path::Path;

use crate::Result;
use crate::harness::program::{self, measure};
use crate::harness::{Table, process};

const CASES: usize = 100_000;
const ROUNDS: usize = 5;

/// For each statistic: the cases that are better and worse, the geometric mean, and the largest changes.
const PYTHON: &str = "
import collections, glob, heapq, json, math, sys
base, new = ({tuple(case['path']): case['values'] for case in json.load(open(path))['cases']}
             for folder in sys.argv[1:] for path in glob.glob(folder + '/*'))
moves = collections.defaultdict(list)
for path, before in base.items():
    after = new[path]
    for key in before.keys() | after.keys():
        moves[key].append((before.get(key, 0), after.get(key, 0), path))
for key, all in sorted(moves.items()):
    worse, better = [it for it in all if it[1] > it[0]], [it for it in all if it[1] < it[0]]
    logs = [math.log(b / a) for a, b, _ in all if a and b]
    largest = [heapq.nlargest(5, side, size) for side in (worse, better)
               for size in (lambda it: abs(it[1] - it[0]), lambda it: abs(it[1] - it[0]) / it[0])]
    print(f'{len(better):,} cases better, {len(worse):,} worse|', math.exp(sum(logs) / len(logs)), largest)
";

pub fn run() -> Result {
    let (tool, scratch) = (program::build_cargo_stats()?, tempfile::tempdir()?);
    let options = ["--release", "--package=memory-probe", "--bin=cases"];
    let recorder = process::build(process::cargo("build").args(options), "cases")?;

    let folder = |cases: usize, variant: usize| scratch.path().join(format!("{cases}-{variant}"));
    let record = |cases: usize, variant: usize| {
        let _ = std::fs::remove_dir_all(folder(cases, variant));
        measure(|time| {
            time.arg(&recorder).args([cases.to_string(), variant.to_string()]);
            time.env("RUST_STATS_DIR", folder(cases, variant))
        })
    };
    let compare = |program: &Path, words: &[&str], cases| {
        measure(|time| time.arg(program).args(words).args([folder(cases, 0), folder(cases, 1)]))
    };
    let (mut recordings, mut comparisons) = (Vec::new(), Vec::new());
    for round in 0..ROUNDS {
        recordings.push([record(CASES, round % 2)?, record(10 * CASES, round % 2)?]);
    }
    for _ in 0..ROUNDS {
        let ours = |cases| compare(&tool, &["diff", "--cases"], cases);
        let (once, python) = (ours(CASES)?, compare("python3".as_ref(), &["-c", PYTHON], CASES)?);
        if !python.output.lines().all(|line| line.split_once('|').is_some_and(|it| once.output.contains(it.0))) {
            return Err("cargo stats and Python disagree on the cases".into());
        }
        comparisons.push([once, python, ours(10 * CASES)?]);
    }

    let mut table = Table::new("Recording", ["**stats-runtime**"; 2]);
    table.column("Cases", [1, 10].map(|factor| (CASES * factor).to_string()));
    program::add_columns(&mut table, &recordings);
    println!("{table}");
    let mut table = Table::new("Comparing", ["**cargo stats**", "Python", "**cargo stats**"]);
    table.column("Cases", [1, 1, 10].map(|factor| (CASES * factor).to_string()));
    program::add_columns(&mut table, &comparisons);
    println!("{table}");
    Ok(())
}
