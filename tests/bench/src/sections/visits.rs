//! What a pass pays for a named scope around each function. `tests/crates/hot-path` has the program.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use crate::Result;
use crate::harness::{Table, median, process};

/// The program's two choices: which counters a visit updates, and whether its name has been seen before.
const SHAPES: [(&str, [&str; 2]); 4] = [
    ("The same 15 counters, names recur", ["same", "recurring"]),
    ("A different 15, names recur", ["different", "recurring"]),
    ("The same 15, every visit a new case", ["same", "new"]),
    ("A different 15, every visit a new case", ["different", "new"]),
];
const TREES_UNDER_CALLGRIND: u32 = 20;
const TIMED_TREES: u32 = 200;
const ROUNDS: usize = 15;

/// Runs a command, and returns what it cost and what it printed.
type Meter = fn(&mut Command) -> Result<(f64, String)>;

struct Program {
    path: PathBuf,
    is_recording: bool,
}

impl Program {
    /// The difference of two runs leaves out start-up and first use.
    fn cost_per_visit(&self, meter: Meter, trees: u32, shape: [&str; 2]) -> Result<f64> {
        let run = |trees: u32| -> Result<(f64, f64)> {
            let (mut command, records) = (Command::new(&self.path), tempfile::tempdir()?);
            command.arg(trees.to_string()).args(shape);
            if self.is_recording {
                command.env("RUST_STATS_DIR", records.path());
            }
            let (cost, visits) = meter(&mut command)?;
            assert_eq!(
                records.path().read_dir()?.next().is_some(),
                self.is_recording,
                "only a recording leaves a file"
            );
            Ok((cost, visits.trim().parse()?))
        };
        let ((small_cost, few_visits), (large_cost, many_visits)) = (run(trees)?, run(2 * trees)?);
        Ok((large_cost - small_cost) / (many_visits - few_visits))
    }
}

fn nanoseconds(command: &mut Command) -> Result<(f64, String)> {
    let start = Instant::now();
    let output = process::output_of(command)?;
    Ok((start.elapsed().as_nanos() as f64, output))
}

/// It shares its folders with `.ci/hot-path`.
fn build(mode: &str, features: &str) -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates"));
    cargo.args(["build", "--release", "--package=hot-path", "--bin=visit", "--features", features]);
    process::build(cargo.arg(format!("--target-dir=../../target/hot-path/{mode}")), "visit")
}

pub fn run() -> Result {
    let off = Program { path: build("off", "")?, is_recording: false };
    let on = Program { path: build("on", "stats-runtime/enable-stats")?, is_recording: false };
    let recording = Program { path: on.path.clone(), is_recording: true };

    let mut table = Table::new("Visits", SHAPES.map(|(name, _)| name));
    let meters: [(&str, Meter, u32, usize); 2] = [
        ("Instructions", process::instructions, TREES_UNDER_CALLGRIND, 1),
        ("Nanoseconds", nanoseconds, TIMED_TREES, ROUNDS),
    ];
    for (unit, meter, trees, rounds) in meters {
        for (mode, program) in [("on", &on), ("recording", &recording)] {
            let cell = |shape| {
                let added =
                    |_| Ok(program.cost_per_visit(meter, trees, shape)? - off.cost_per_visit(meter, trees, shape)?);
                Ok(format!("{:.0}", median((0..rounds).map(added).collect::<Result<_>>()?)))
            };
            let cells = SHAPES.iter().map(|&(_, shape)| cell(shape)).collect::<Result<Vec<_>>>()?;
            table.column(format!("{unit}, {mode}"), cells);
        }
    }
    println!("What statistics add to each visit, which makes 30 updates on average.\n\n{table}");
    Ok(())
}
