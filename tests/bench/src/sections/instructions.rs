//! Instructions per update, counted by callgrind. Unlike times, they are the same in every run.

use std::env;
use std::process::Command;

use stats_runtime::Scope;

use crate::Result;
use crate::counters::{self, COUNTERS, Counters, NoCounting, StatsRuntime, Visitor};
use crate::harness::{Table, process};

/// Followed by a shape and a library's name, it makes this program the one that callgrind runs.
pub const CHILD_FLAG: &str = "--under-callgrind";

const IN_A_LOOP: &str = "Eight in turn";
const ALONE: &str = "Alone in a function";

/// Enough that first use adds less than 0.05 instructions to each.
const UPDATES: u64 = 1_000_000;

struct Job {
    name: &'static str,
    run: Box<dyn Fn(&str)>,
}

struct Jobs;

impl Visitor for Jobs {
    type Output = Job;

    fn visit<C: Counters>(&self, counters: C) -> Job {
        let run = move |shape: &str| {
            if shape == IN_A_LOOP {
                counters::update_in_turn::<COUNTERS>(&counters, UPDATES);
            } else {
                // An opaque pointer keeps the call, even to the baseline's empty function.
                let update: fn(&C) = std::hint::black_box(|counters| counters.inc(0));
                (0..UPDATES).for_each(|_| update(&counters));
                counters.flush();
            }
            let total: u64 = (0..COUNTERS).map(|index| counters.total(index)).sum();
            assert!(total == UPDATES || C::NAME == NoCounting::NAME, "{} miscounted", C::NAME);
        };
        Job { name: C::NAME, run: Box::new(run) }
    }
}

/// Every library, and stats-runtime once more inside a scope.
fn jobs() -> Vec<Job> {
    let plain = Jobs.visit(StatsRuntime);
    let run = move |shape: &str| {
        let scope = Scope::new();
        scope.run(|| (plain.run)(shape));
        assert_eq!(StatsRuntime::total_in(&scope.snapshot()), UPDATES, "the scope miscounted");
    };
    let mut jobs = counters::visit_all(&Jobs);
    jobs.insert(1, Job { name: "**stats-runtime**, inside a scope", run: Box::new(run) });
    jobs
}

pub fn run_child(shape: &str, name: &str) -> Result {
    let mut jobs = jobs();
    jobs.push(Jobs.visit(NoCounting));
    let job = jobs.iter().find(|job| job.name == name);
    (job.ok_or_else(|| format!("no library `{name}`"))?.run)(shape);
    Ok(())
}

fn instructions(shape: &str, name: &str) -> Result<f64> {
    let (executed, _) = process::instructions(Command::new(env::current_exe()?).args([CHILD_FLAG, shape, name]))?;
    Ok(executed)
}

pub fn run() -> Result {
    if Command::new("valgrind").arg("--version").output().is_err() {
        println!("Not measured: valgrind is not installed.\n");
        return Ok(());
    }
    let jobs = jobs();
    let mut table = Table::new("Counter", jobs.iter().map(|job| job.name));
    for shape in [IN_A_LOOP, ALONE] {
        let baseline = instructions(shape, NoCounting::NAME)?;
        let cell = |job: &Job| {
            let added = instructions(shape, job.name)? - baseline;
            Ok(format!("{:.1}", added / UPDATES as f64))
        };
        table.column(shape, jobs.iter().map(cell).collect::<Result<Vec<_>>>()?);
    }
    println!("Instructions per update, beyond those of the same code with no counting.\n");
    println!("{table}");
    Ok(())
}
