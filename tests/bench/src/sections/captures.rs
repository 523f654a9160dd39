//! Whether a capture's cost depends on how many statistics are declared, and whether captures or resets leak.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use crate::Result;
use crate::harness::{Entrant, Table, Workers, process, race};

/// A running program of `memory-probe`, which answers each request with a number.
struct Probe {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Probe {
    /// Both probes are given the workers' core.
    fn start(binary: &str, workers: &Workers) -> Result<RefCell<Self>> {
        let options = ["--release", "--quiet", "--package=memory-probe", "--bin", binary];
        process::output_of(process::cargo("build").args(options))?;
        let spawn = || process::cargo("run").args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = workers.on_one(spawn)?;
        let answers = BufReader::new(child.stdout.take().ok_or("the probe has no output")?);
        Ok(RefCell::new(Self { child, answers }))
    }

    fn ask(&mut self, request: &str) -> Result<f64> {
        writeln!(self.child.stdin.as_ref().ok_or("the probe has no input")?, "{request}")?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer)?;
        Ok(answer.trim().parse().map_err(|_| format!("the probe should answer with a number, not {answer:?}"))?)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        let _: io::Result<_> = self.child.wait();
    }
}

pub fn run() -> Result {
    let workers = Workers::new(1)?;
    let (few, many) = (Probe::start("declared-100", &workers)?, Probe::start("declared-10000", &workers)?);
    let entrants = [("100", &few), ("10,000", &many)].map(|(name, probe)| {
        Entrant::new(name, |_, _| Some(probe.borrow_mut().ask("time").expect("the probe failed")))
    });
    let outcomes = race(&entrants, &workers)?;
    let mut table = Table::new("Counters declared", entrants.iter().map(|entrant| entrant.name));
    table.column("Nanoseconds per capture", outcomes.iter().map(|outcome| outcome.cell(&outcomes[0])));
    println!("A capture that touches five counters.\n\n{table}");

    if !cfg!(target_os = "linux") {
        println!("Memory is not measured: it is read from Linux's /proc.\n");
        return Ok(());
    }
    let requests = ["captures", "resets"];
    let growth = requests.iter().map(|request| Ok(few.borrow_mut().ask(request)?.to_string()));
    let mut table = Table::new("A million", requests);
    table.column("Growth of resident memory, in bytes", growth.collect::<Result<Vec<_>>>()?);
    println!("With 100 counters declared.\n\n{table}");
    Ok(())
}
