//! How often `--repeat` errs or cannot decide, on simulated times that the real command judges with a tolerance of 2%.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::Result;
use crate::harness::{Table, program};

const TRIALS: u64 = 1000;
const RUNS: [usize; 2] = [10, 30];

struct Noise {
    name: &'static str,
    /// What a run's time is multiplied by. It is also given how far the gate has got, from 0 to 1.
    factor: fn(&mut Rng, f64) -> f64,
}

const NOISES: [Noise; 5] = [
    Noise { name: "Little: 0.3%", factor: |random, _| normal(random, 0.003) },
    Noise { name: "Steady: 3%", factor: |random, _| normal(random, 0.03) },
    Noise {
        name: "Long tails: 0.5%, and one run in ten takes up to twice as long",
        factor: |random, _| normal(random, 0.005) * if random.u8(..10) == 0 { 1.0 + random.f64() } else { 1.0 },
    },
    Noise {
        name: "Two modes: 0.5%, and four runs in ten take 20% longer",
        factor: |random, _| normal(random, 0.005) * if random.u8(..10) < 4 { 1.2 } else { 1.0 },
    },
    Noise {
        name: "Drift: 0.5%, and 5% more by the end",
        factor: |random, at| normal(random, 0.005) * (1.0 + 0.05 * at),
    },
];

/// A false pass is likeliest with one input, and a false failure with many.
struct Truth {
    name: &'static str,
    inputs: usize,
    /// What the new side's time is multiplied by, in the run with this number.
    slowdown: fn(usize) -> f64,
}

const TRUTHS: [Truth; 5] = [
    Truth { name: "Unchanged, 1 input", inputs: 1, slowdown: |_| 1.0 },
    Truth { name: "Unchanged, 20 inputs", inputs: 20, slowdown: |_| 1.0 },
    Truth { name: "2.1% slower", inputs: 1, slowdown: |_| 1.021 },
    Truth { name: "10% slower", inputs: 1, slowdown: |_| 1.1 },
    Truth {
        name: "Every fourth run 10 times slower",
        inputs: 1,
        slowdown: |run| if run % 4 == 0 { 10.0 } else { 1.0 },
    },
];

/// Around 1, by Box and Muller's method.
fn normal(random: &mut Rng, deviation: f64) -> f64 {
    1.0 + deviation * (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos()
}

pub fn run() -> Result {
    let tool = program::build_cargo_stats()?;
    let rows = || NOISES.iter().flat_map(|noise| RUNS.map(|runs| (noise, runs)));
    let heading = format!("Percent of {TRIALS} gates that pass / fail / are undecided");
    let mut table = Table::new(&heading, rows().map(|(noise, runs)| format!("{}; {runs} runs", noise.name)));
    for truth in &TRUTHS {
        let cell = |(noise, runs)| {
            let codes = (0..TRIALS).into_par_iter().map(|seed| gate(&tool, noise, truth, runs, seed));
            let codes = codes.collect::<std::io::Result<Vec<_>>>()?;
            let share = |code| 100.0 * codes.iter().filter(|it| **it == Some(code)).count() as f64 / TRIALS as f64;
            Ok(format!("{:.1} / {:.1} / {:.1}", share(0), share(1), share(2)))
        };
        table.column(truth.name, rows().map(cell).collect::<Result<Vec<_>>>()?);
    }
    println!("{table}");
    Ok(())
}

/// The exit code of one comparison.
fn gate(tool: &Path, noise: &Noise, truth: &Truth, runs: usize, seed: u64) -> std::io::Result<Option<i32>> {
    let (mut random, folder) = (Rng::with_seed(seed), tempfile::tempdir()?);
    let mut sides = [Vec::new(), Vec::new()];
    for input in 0..truth.inputs {
        let mut times = [Vec::new(), Vec::new()];
        // The sides take turns as the command makes them: base, new, new, base.
        for turn in 0..2 * runs {
            let (side, run) = (turn.div_ceil(2) % 2, turn / 2);
            let slowdown = if side == 1 { (truth.slowdown)(run) } else { 1.0 };
            let factor = (noise.factor)(&mut random, turn as f64 / (2 * runs) as f64);
            times[side].push((1e6 * (1 + input % 5) as f64 * slowdown * factor) as u64);
        }
        for (side, times) in sides.iter_mut().zip(times) {
            side.push(times);
        }
    }
    for (name, times) in ["base.json", "new.json"].into_iter().zip(&sides) {
        fs::write(folder.path().join(name), record(times).to_string())?;
    }
    let mut command = Command::new(tool);
    command.args(["check", "base.json", "new.json", "--lower=TIME", "--tolerance=2%"]).current_dir(folder.path());
    Ok(command.stdout(Stdio::null()).stderr(Stdio::null()).status()?.code())
}

fn record(inputs: &[Vec<u64>]) -> Value {
    let median = |runs: &Vec<u64>| *runs.clone().select_nth_unstable((runs.len() - 1) / 2).1;
    let cases = inputs.iter().enumerate().map(|(index, runs)| {
        let each: Value = runs.iter().map(|time| json!({"t.TIME": time})).collect();
        let input = json!({"processes": 1, "lost": 0});
        json!({"path": [format!("{index:02}")], "values": {"t.TIME": median(runs)}, "runs": each, "input": input})
    });
    let total: u64 = inputs.iter().map(median).sum();
    json!({
        "format": "stats-record", "version": 1, "processes": inputs.len(), "complete": true, "marks_inputs": true,
        "statistics": [{"group": "t", "name": "TIME", "kind": "counter", "value": total, "noisy": true, "file": "t.rs"}],
        "cases": cases.collect::<Value>(),
    })
}
