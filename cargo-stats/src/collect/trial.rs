//! Runs a command under one setting of `RUST_STATS_ALLOW`, and reads what it attempted.

use std::fs::{self, File};
use std::process::Stdio;

use anyhow::Result;

use super::each::Ending;
use super::process::Supervisor;
use super::{Scratch, Workload};
use crate::dataset::attempts::Trial;
use crate::dataset::exchange;

pub struct TrialRunner {
    workload: Workload,
    ending: Ending,
    scratch: Scratch,
}

impl TrialRunner {
    pub fn new(workload: Workload, ending: Ending) -> Result<Self> {
        Ok(Self { workload, ending, scratch: Scratch::new(&std::env::temp_dir(), "bisect-")? })
    }

    pub fn run(&self, setting: &str) -> Result<Trial> {
        // Each run has a new journal, since a process left over from an earlier run may still be writing.
        let journal = tempfile::NamedTempFile::new_in(self.scratch.path())?;
        let mut command = self.workload.command();
        let output = File::create(self.scratch.path().join("output"))?;
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        command.env(exchange::ALLOW, setting).env(exchange::JOURNAL, journal.path()).env(exchange::UNDER_COMMAND, "1");
        let run = Supervisor {
            name: &self.workload.name,
            limit: self.ending.timeout,
            is_unattended: true,
            ..Supervisor::default()
        };
        let failure = self.ending.failure(run.status_of_workload(command)?);
        Ok(Trial::new(failure, &fs::read(journal.path())?))
    }

    /// The end of what the latest run printed.
    pub fn output(&self) -> Result<String> {
        Ok(super::end_of_output(&mut File::open(self.scratch.path().join("output"))?)?)
    }
}
