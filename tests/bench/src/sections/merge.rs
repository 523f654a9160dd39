//! `cargo stats show` over a large build's files, against the Python loop that it replaces.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::Result;
use crate::harness::Table;
use crate::harness::program::{self, Run, measure};

const KEYS: usize = 500;
const ROUNDS: usize = 7;

/// A kind of file, and how Python adds one to `total`.
struct Input {
    name: &'static str,
    files: usize,
    text: fn(usize) -> String,
    python: &'static str,
    /// Whether ten times the files need new texts. Otherwise they are links.
    has_distinct_keys: bool,
}

const INPUTS: [Input; 3] = [
    Input {
        name: "LLVM's JSON",
        files: 10_000,
        text: llvm_json,
        python: "for key, value in json.load(file).items(): total[key] = total.get(key, 0) + value",
        has_distinct_keys: false,
    },
    Input {
        name: "Records",
        files: 10_000,
        text: counters,
        python: "for it in json.load(file)['statistics']: \
                 key = it['group'] + '.' + it['name']; total[key] = total.get(key, 0) + it['value']",
        has_distinct_keys: false,
    },
    Input {
        name: "Records of 20 new keys",
        files: 5_000,
        text: keyed,
        python: "for key, value in json.load(file)['statistics'][0]['value']['keys'].items(): \
                 key = 'some-pass-00.NumThingsTransformed000.' + key; total[key] = total.get(key, 0) + value",
        has_distinct_keys: true,
    },
];

pub fn run() -> Result {
    let tool = program::build_cargo_stats()?;
    INPUTS.iter().try_for_each(|input| compare(&tool, input))
}

fn compare(tool: &Path, input: &Input) -> Result {
    let scratch = tempfile::tempdir()?;
    let (small, large) = (scratch.path().join("small"), scratch.path().join("large"));
    write_files(input, &small, &large)?;
    let script = format!(
        "import json, os, sys\ntotal = {{}}\nfor entry in os.scandir(sys.argv[1]):\n with open(entry.path) as file:\n  {}\n\
         json.dump(total, sys.stdout)",
        input.python
    );

    let ours = |folder| measure(|time| time.arg(tool).args(["show", "--format=json"]).arg(folder));
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        let python = measure(|time| time.args(["python3", "-c", &script]).arg(&small))?;
        let (once, tenfold) = (ours(&small)?, ours(&large)?);
        let totals = |run: &Run| serde_json::from_str::<BTreeMap<String, u64>>(&run.output);
        let expected = totals(&python)?;
        if totals(&once)? != expected || totals(&tenfold)?.values().sum::<u64>() != expected.values().sum::<u64>() * 10
        {
            return Err("cargo stats and Python disagree on the totals".into());
        }
        rounds.push([once, python, tenfold]);
    }

    let mut table = Table::new(input.name, ["**cargo stats**", "Python's `json`", "**cargo stats**"]);
    table.column("Files", [1, 1, 10].map(|factor| (input.files * factor).to_string()));
    program::add_columns(&mut table, &rounds);
    println!("{table}");
    Ok(())
}

fn write_files(input: &Input, small: &Path, large: &Path) -> Result {
    fs::create_dir(small)?;
    fs::create_dir(large)?;
    for file in 0..input.files {
        let path = small.join(format!("{file}.json"));
        fs::write(&path, (input.text)(file))?;
        for copy in (0..10).map(|index| index * input.files + file) {
            let to = large.join(format!("{copy}.json"));
            if input.has_distinct_keys { fs::write(to, (input.text)(copy)) } else { fs::hard_link(&path, to) }?;
        }
    }
    Ok(())
}

fn scramble(file: usize, index: usize) -> u64 {
    ((file * 1000 + index) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32
}

fn count(file: usize, index: usize) -> u64 {
    1 + (scramble(file, index) >> (14 + index % 16))
}

/// As in a real build, files differ in which keys they have.
fn llvm_json(file: usize) -> String {
    let line = |index: usize| {
        let key = index * 2 + scramble(file, index) as usize % 2;
        format!("\t\"some-pass-{:02}.NumThingsTransformed{key:03}\": {}", key / 10, count(file, index))
    };
    format!("{{\n{}\n}}\n", (0..KEYS).map(line).collect::<Vec<_>>().join(",\n"))
}

fn counters(file: usize) -> String {
    record("counter", (0..KEYS).map(|index| count(file, index).to_string()))
}

fn keyed(file: usize) -> String {
    let keys: Vec<_> = (0..20).map(|key| format!("\"function_{file}_{key:02}\": {}", key + 1)).collect();
    record("keyed", [format!("{{\"keys\": {{{}}}, \"overflow\": 0}}", keys.join(", "))].into_iter())
}

/// As the runtime writes it.
fn record(kind: &str, values: impl Iterator<Item = String>) -> String {
    let line = |(index, value): (usize, String)| {
        format!(
            "    {{\"group\": \"some-pass-{pass:02}\", \"name\": \"NumThingsTransformed{index:03}\", \"kind\": \"{kind}\", \
             \"value\": {value}, \"description\": \"Number of things transformed\", \"better\": null, \"noisy\": false, \
             \"unit\": \"count\", \"crate\": \"compiler\", \"file\": \"src/pass_{pass:02}.rs\", \"line\": {index}}}",
            pass = index / 10
        )
    };
    format!(
        "{{\n  \"format\": \"stats-record\",\n  \"version\": 1,\n  \"processes\": 1,\n  \"complete\": true,\n  \
         \"statistics\": [\n{}\n  ]\n}}\n",
        values.enumerate().map(line).collect::<Vec<_>>().join(",\n")
    )
}
