//! Resident memory per counter and thread, as `memory-probe` measures it.

use crate::Result;
use crate::harness::{Table, process};

const THREADS: u32 = 32;

pub fn run() -> Result {
    if !cfg!(target_os = "linux") {
        println!("Not measured: resident memory is read from Linux's /proc.\n");
        return Ok(());
    }
    let options = ["--release", "--package=memory-probe", "--", &THREADS.to_string()];
    let output = process::output_of(process::cargo("run").args(options))?;
    let figures: Vec<f64> = output.split_whitespace().flat_map(str::parse).collect();
    let [counters, first, others] = figures[..] else {
        return Err(format!("memory-probe should print three numbers, not {output:?}").into());
    };

    let further = format!("Each of {THREADS} more live threads");
    let mut table = Table::new("Thread", ["The first to count", &further]);
    let per_thread = [first, others / f64::from(THREADS)];
    table.column("Bytes per counter", per_thread.map(|bytes| format!("{:.1}", bytes / counters)));
    println!("Growth of resident memory when a thread touches each of {counters} counters.\n");
    println!("{table}");
    Ok(())
}
