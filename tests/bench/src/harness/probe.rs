//! The programs of `memory-probe`, which declare more statistics than the benchmark itself should compile.

use std::cell::RefCell;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use super::{Workers, process};
use crate::Result;

/// A running program of `memory-probe`, which answers each request with a number.
pub struct Probe {
    child: Child,
    answers: BufReader<ChildStdout>,
}

impl Probe {
    /// It is given the workers' core.
    pub fn start(binary: &str, workers: &Workers) -> Result<RefCell<Self>> {
        let options = ["--release", "--quiet", "--package=memory-probe", "--bin", binary];
        process::output_of(process::cargo("build").args(options))?;
        let spawn = || process::cargo("run").args(options).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = workers.on_one(spawn)?;
        let answers = BufReader::new(child.stdout.take().ok_or("the probe has no output")?);
        Ok(RefCell::new(Self { child, answers }))
    }

    pub fn ask(&mut self, request: &str) -> Result<f64> {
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
