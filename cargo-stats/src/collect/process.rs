//! Runs a program to its end, or ends it with all that it started: its process group, or on Windows its job.

use std::ffi::c_int;
use std::io::{self, IsTerminal};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use process_wrap::std::{ChildWrapper, CommandWrap};
use signal_hook::consts::SIGTERM;

use super::clock::ClockTime;
use super::interrupt::{self, Deferral};
use super::replay::StdinReplay;
use super::time_is_up::TimeIsUp;
#[cfg(unix)]
use super::{descriptors, groups};

/// Between asking processes to end and killing them.
#[cfg(unix)]
const GRACE: Duration = Duration::from_secs(2);
const LONGEST_NAP: Duration = Duration::from_millis(20);

/// Runs one program, and ends it at a time limit or a signal.
#[derive(Default)]
pub struct Supervisor<'a> {
    /// What messages call it.
    pub name: &'a str,
    pub stdin: Option<&'a StdinReplay>,
    pub limit: Option<Duration>,
    pub time_is_up: Option<TimeIsUp<'a>>,
    /// Its output goes to a file, so no one could answer a prompt.
    pub is_unattended: bool,
}

impl Supervisor<'_> {
    /// As [`status`](Self::status), for the user's program, which must find the same input in each run.
    pub fn status_of_workload(self, mut command: Command) -> Result<Option<ExitStatus>> {
        #[cfg(unix)]
        descriptors::note_run(&command);
        if let Some(replay) = self.stdin {
            command.stdin(replay.open().context("cannot read standard input again")?);
        }
        let status = self.status(command)?;
        #[cfg(unix)]
        descriptors::check()?;
        Ok(status)
    }

    /// `None` if it was still running at the limit, however it then ended.
    pub fn status(self, command: Command) -> Result<Option<ExitStatus>> {
        let _deferral = Deferral::new();
        check_interrupt(self.name)?;
        // Only the foreground process group may read the terminal. So a program that may prompt stays in our group,
        // where the terminal's signals also reach all that it starts.
        let may_prompt =
            !self.is_unattended && self.limit.is_none() && (io::stdin().is_terminal() || io::stderr().is_terminal());
        let (mut family, _tether) =
            spawn(command.into(), !may_prompt).with_context(|| format!("cannot start `{}`", self.name))?;
        if let Some((replay, pipe)) = self.stdin.zip(family.stdin().take()) {
            replay.feed(pipe);
        }
        let start = ClockTime::now();
        let status = loop {
            if let Some(signal) = interrupt::signal() {
                end(&mut *family, !may_prompt, signal)?;
                break None;
            } else if let Some(status) = family.inner_mut().try_wait()? {
                break Some(status);
            } else if self.limit.is_some_and(|limit| start.elapsed() > limit) {
                if let Some(time_is_up) = self.time_is_up {
                    time_is_up
                        .announce(|| interrupt::has_arrived() || !matches!(family.inner_mut().try_wait(), Ok(None)));
                }
                end(&mut *family, !may_prompt, SIGTERM)?;
                break None;
            }
            thread::sleep(LONGEST_NAP.min(start.elapsed() / 32));
        };
        check_interrupt(self.name).map(|()| status)
    }
}

#[cfg(unix)]
fn spawn(mut command: CommandWrap, is_group: bool) -> io::Result<(Box<dyn ChildWrapper>, Option<groups::Tether>)> {
    if is_group {
        groups::spawn(command).map(|(leader, tether)| (leader, Some(tether)))
    } else {
        Ok((command.spawn()?, None))
    }
}

/// A job may read the console, so every program gets one.
#[cfg(windows)]
fn spawn(mut command: CommandWrap, _is_group: bool) -> io::Result<(Box<dyn ChildWrapper>, ())> {
    Ok((command.wrap(process_wrap::std::JobObject).spawn()?, ()))
}

pub fn check_interrupt(name: &str) -> Result<()> {
    ensure!(!interrupt::has_arrived(), "`{name}` was interrupted, so nothing was saved or judged");
    Ok(())
}

/// Passes a signal on, and kills what is left after a moment.
#[cfg_attr(not(unix), allow(unused_variables, reason = "Windows has no signals, so a job is ended at once"))]
fn end(family: &mut dyn ChildWrapper, is_group: bool, signal: c_int) -> io::Result<()> {
    #[cfg(unix)]
    {
        // A program in our own group has already received any signal that came from the terminal.
        if is_group || signal == SIGTERM {
            let _ = family.signal(signal);
        }
        let start = ClockTime::now();
        // SIGCONT wakes a stopped process, so that it receives the signal that we just sent.
        while start.elapsed() < GRACE
            && (family.inner_mut().try_wait()?.is_none() | (is_group && family.signal(libc::SIGCONT).is_ok()))
        {
            thread::sleep(LONGEST_NAP);
        }
    }
    let _ = family.start_kill();
    // The program may have left its group.
    let _ = family.inner_mut().start_kill();
    family.inner_mut().wait().map(drop)
}
