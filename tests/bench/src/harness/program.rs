//! Whole programs, measured by GNU time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use super::{Table, process};
use crate::Result;

pub struct Run {
    seconds: f64,
    cpu_seconds: f64,
    megabytes: f64,
    pub output: String,
}

pub fn build_cargo_stats() -> Result<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let options = ["build", "--release", "--package=cargo-stats", "--target-dir=target"];
    process::output_of(Command::new(env!("CARGO")).args(options).current_dir(&root))?;
    Ok(root.join("target/release/cargo-stats"))
}

/// Runs what `command` appends to GNU time.
pub fn measure(command: impl FnOnce(&mut Command) -> &mut Command) -> Result<Run> {
    let usage = tempfile::NamedTempFile::new()?;
    let start = Instant::now();
    let output = process::output_of(command(Command::new("time").args(["-f", "%U %S %M", "-o"]).arg(usage.path())))?;
    let seconds = start.elapsed().as_secs_f64();
    let figures: Vec<f64> = fs::read_to_string(usage)?.split_whitespace().flat_map(str::parse).collect();
    let [user, system, kibibytes] = figures[..] else { return Err("this section needs GNU time".into()) };
    Ok(Run { seconds, cpu_seconds: user + system, megabytes: kibibytes * 1024.0 / 1e6, output })
}

/// Adds medians over rounds. A round has a run for each row, and times are also given as multiples of the first's.
pub fn add_columns<const ROWS: usize>(table: &mut Table, rounds: &[[Run; ROWS]]) {
    let medians = |figure: &dyn Fn(&Run, &Run) -> f64| -> [f64; ROWS] {
        std::array::from_fn(|row| {
            let mut figures: Vec<_> = rounds.iter().map(|round| figure(&round[row], &round[0])).collect();
            figures.sort_by(f64::total_cmp);
            figures[rounds.len() / 2]
        })
    };
    let times = |time: fn(&Run) -> f64| {
        let ratios = medians(&|own, base| time(own) / time(base));
        medians(&|own, _| time(own)).into_iter().zip(ratios).map(|(time, ratio)| format!("{time:.2} ({ratio:.1}x)"))
    };
    table.column("Seconds", times(|run| run.seconds));
    table.column("CPU seconds", times(|run| run.cpu_seconds));
    table.column("Peak MB", medians(&|own, _| own.megabytes).map(|megabytes| format!("{megabytes:.1}")));
}
