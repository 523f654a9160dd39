//! `--instructions`: how often its gate errs, and what it adds to cachegrind's own time.
//!
//! Section `overhead` needs `tak` on the path, from `cargo install tak-cli`. That needs a later Valgrind than 3.19.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Instant;

use crate::Result;
use crate::harness::program::{self, measure};
use crate::harness::{Table, median, process};

const GATES: usize = 100;
const ROUNDS: usize = 5;

/// An input is how many keys to put in a map. `EXTRA` is more work for the input that `SLOW` names.
const MAP: &str = r#"
const EXTRA: u64 = 0;

#[inline(never)]
fn fill(keys: u64) -> usize {
    (0..keys).map(|key| (key.to_string(), key)).collect::<std::collections::HashMap<_, _>>().len()
}

#[inline(never)]
fn check(steps: u64) {
    (0..steps).for_each(|step| _ = std::hint::black_box(step));
}

fn main() {
    let path = std::env::args().nth(1).unwrap();
    let keys: u64 = std::fs::read_to_string(&path).unwrap().parse().unwrap();
    println!("{}", fill(keys));
    check(std::hint::black_box(1 + EXTRA * keys / 10 * u64::from(std::env::var("SLOW").is_ok_and(|slow| slow == path))));
}
"#;
/// The steps for ten keys. A key takes about 640 instructions, and a step 4.
const TWO_PERCENT: &str = "EXTRA: u64 = 32;";

const THREADS: &str = r#"
use rayon::prelude::*;

fn main() {
    let keys: u64 = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap().parse().unwrap();
    println!("{}", (0..keys).into_par_iter().map(|key| key.to_string().len()).sum::<usize>());
}
"#;

struct Repository(PathBuf);

impl Repository {
    fn new(folder: PathBuf, dependency: &str, source: &str) -> Result<Self> {
        fs::create_dir_all(folder.join("src"))?;
        let manifest = "[workspace]\n[package]\nname = 'program'\nedition = '2024'\n[dependencies]";
        fs::write(folder.join("Cargo.toml"), format!("{manifest}\n{dependency}\n"))?;
        fs::write(folder.join("src/main.rs"), source)?;
        let steps = "cargo generate-lockfile -q && git init -q && git add . && git -c user.name=bench -c user.email= commit -qm base";
        process::output_of(Command::new("sh").args(["-c", steps]).current_dir(&folder))?;
        Ok(Self(folder))
    }

    /// Makes a folder of so many inputs, and returns its name.
    fn corpus(&self, inputs: usize, keys: usize) -> Result<String> {
        let name = format!("corpus-{inputs}");
        fs::create_dir_all(self.0.join(&name))?;
        for input in 0..inputs {
            fs::write(self.0.join(format!("{name}/{input:03}")), (keys + input).to_string())?;
        }
        Ok(name)
    }

    fn gate(&self, tool: &Path, corpus: &str, flags: &[&str], slow: &str) -> Result<Output> {
        let mut command = Command::new(tool);
        command.args(["run", "-q", "--release", "--instructions", "--against=HEAD", "--each", corpus]).args(flags);
        Ok(command.args(["--", "{}"]).env("SLOW", slow).env_remove("CARGO_TARGET_DIR").current_dir(&self.0).output()?)
    }
}

pub fn errors() -> Result {
    let (tool, scratch) = (program::build_cargo_stats()?, tempfile::tempdir()?);
    let count = |is_right: &dyn Fn(usize) -> Result<bool>| {
        (0..GATES).map(|gate| is_right(gate).map(usize::from)).sum::<Result<usize>>()
    };
    let map = Repository::new(scratch.path().join("map"), "", MAP)?;
    let corpus = map.corpus(1, 20_000)?;
    let same = count(&|_| Ok(map.gate(&tool, &corpus, &["--exact", "--tolerance=0"], "")?.status.success()))?;
    println!("A program that fills a HashMap has exactly its base's count in {same} of {GATES} gates.");

    let threads = Repository::new(scratch.path().join("threads"), "rayon = '1'", THREADS)?;
    let corpus = threads.corpus(2, 3000)?;
    let passed = count(&|_| Ok(threads.gate(&tool, &corpus, &[], "")?.status.success()))?;
    println!("An unchanged program that uses rayon passes {passed} of {GATES} gates.");

    fs::write(map.0.join("src/main.rs"), MAP.replace("EXTRA: u64 = 0;", TWO_PERCENT))?;
    let corpus = map.corpus(20, 20_000)?;
    let caught = count(&|gate| {
        let output = map.gate(&tool, &corpus, &[], &format!("{corpus}/{:03}", gate % 20))?;
        let text = String::from_utf8(output.stdout)?;
        let row = text.lines().find(|line| line.starts_with(&format!("{:03} ", gate % 20))).unwrap_or_default();
        if gate == 0 {
            println!("{row}");
        }
        Ok(output.status.code() == Some(1) && row.contains(" in program::check +"))
    })?;
    println!(
        "That much more work in one input of 20 is caught, with its function first, in {caught} of {GATES} gates."
    );
    Ok(())
}

pub fn overhead() -> Result {
    let (tool, scratch) = (program::build_cargo_stats()?, tempfile::tempdir()?);
    let map = Repository::new(scratch.path().join("map"), "", MAP)?;
    process::output_of(
        Command::new("cargo").args(["build", "-q", "--release", "--target-dir=target"]).current_dir(&map.0),
    )?;
    let (binary, few, many) = ("target/release/program", map.corpus(20, 20_000)?, map.corpus(200, 20_000)?);

    let cores = std::thread::available_parallelism()?;
    let bare = format!(
        "ls {few}/* | xargs -P {cores} -n 1 valgrind --tool=cachegrind --cache-sim=no --log-file=/dev/null \
         --cachegrind-out-file=target/out.%p {binary}"
    );
    let ours = |corpus: &str| {
        measure(|time| {
            time.arg(&tool).args(["exec", "--instructions", "--each", corpus, "--", binary, "{}"]).current_dir(&map.0)
        })
    };
    let round =
        |_| Ok([measure(|time| time.args(["sh", "-c", &bare]).current_dir(&map.0))?, ours(&few)?, ours(&many)?]);
    let mut table =
        Table::new("Task", ["cachegrind alone, 20 inputs", "cargo stats, 20 inputs", "cargo stats, 200 inputs"]);
    program::add_columns(&mut table, &(0..3).map(round).collect::<Result<Vec<_>>>()?);
    println!("{table}");

    let tool = tool.display().to_string();
    let peers = [
        ("cargo stats", vec![&*tool, "exec", "--instructions", "--format=json", "--"], "INSTRUCTIONS"),
        ("tak", vec!["tak", "run", "--runs=1", "--warmup=0", "--no-progress", "--"], "instructions"),
    ];
    let mut results = [Vec::new(), Vec::new()];
    for _ in 0..2 * ROUNDS {
        for ((_, words, label), results) in peers.iter().zip(&mut results) {
            let (mut command, start) = (Command::new(words[0]), Instant::now());
            let output = process::output_of(
                command.args(&words[1..]).args([binary, &format!("{few}/000")]).current_dir(&map.0),
            )?;
            let line = output.lines().find(|line| line.contains(label)).ok_or("no count was printed")?;
            let count = line.split_whitespace().find_map(|word| word.replace(',', "").parse::<f64>().ok());
            results.push((count.ok_or("no count was printed")?, start.elapsed().as_secs_f64()));
        }
    }
    let mut table = Table::new(&format!("One input, {} times", 2 * ROUNDS), peers.map(|(name, ..)| name));
    let range = |results: &Vec<(f64, f64)>| {
        let counts = || results.iter().map(|it| it.0);
        format!("{:.3}%", (counts().fold(0.0, f64::max) / counts().fold(f64::MAX, f64::min) - 1.0) * 100.0)
    };
    table.column("Highest count over lowest", results.iter().map(range));
    table.column(
        "Seconds",
        results.iter().map(|results| format!("{:.2}", median(results.iter().map(|it| it.1).collect()))),
    );
    println!("{table}");
    Ok(())
}
