//! Runs a program to its end, or ends it with all that it started.

use std::collections::HashSet;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};

use super::interrupt::{self, Deferral};
use super::replay::Replay;
use super::time_is_up::TimeIsUp;

/// Between asking processes to end and killing them.
const GRACE: Duration = Duration::from_secs(2);
const LONGEST_NAP: Duration = Duration::from_millis(20);

/// `name` is what messages call it.
pub fn run(command: &mut Command, name: &str, stdin: Option<&Replay>) -> Result<ExitStatus> {
    run_within(command, name, stdin, None, None)?.context("it has no time limit")
}

/// `None` if it was still running at the limit, however it then ended.
pub fn run_within(
    command: &mut Command,
    name: &str,
    stdin: Option<&Replay>,
    limit: Option<Duration>,
    time_is_up: Option<TimeIsUp<'_>>,
) -> Result<Option<ExitStatus>> {
    let _deferral = Deferral::new();
    check_interrupt(name)?;
    let mut child = command.spawn().with_context(|| format!("cannot start `{name}`"))?;
    if let Some((replay, pipe)) = stdin.zip(child.stdin.take()) {
        replay.feed(pipe);
    }
    let start = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break Some(status);
        } else if interrupt::must_be_passed_on() {
            end(&mut child)?;
            break None;
        } else if limit.is_some_and(|limit| start.elapsed() > limit) {
            if let Some(time_is_up) = time_is_up {
                time_is_up.announce(|| interrupt::has_arrived() || !matches!(child.try_wait(), Ok(None)));
            }
            // Once a process has been waited for, its id may be another's.
            if child.try_wait()?.is_none() {
                end(&mut child)?;
            }
            break None;
        }
        thread::sleep(LONGEST_NAP.min(start.elapsed() / 32));
    };
    check_interrupt(name).map(|()| status)
}

pub fn check_interrupt(name: &str) -> Result<()> {
    ensure!(!interrupt::has_arrived(), "`{name}` was interrupted, so nothing was saved or judged");
    Ok(())
}

pub fn check_status(status: ExitStatus, name: &str) -> Result<()> {
    ensure!(status.success(), "`{name}` failed ({status}), so nothing was saved or judged");
    Ok(())
}

/// A process group of its own would be simpler to end, but could not read the terminal.
fn end(child: &mut Child) -> Result<ExitStatus> {
    let (mut system, start) = (System::new(), Instant::now());
    let (mut family, mut asked) = (HashSet::from([Pid::from_u32(child.id())]), HashSet::new());
    loop {
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, ProcessRefreshKind::nothing().without_tasks());
        let all = || system.processes().values();
        while let Some(next) =
            all().find(|it| !family.contains(&it.pid()) && it.parent().is_some_and(|it| family.contains(&it)))
        {
            family.insert(next.pid());
        }
        let alive: Vec<_> =
            all().filter(|it| family.contains(&it.pid()) && it.status() != ProcessStatus::Zombie).collect();
        for process in &alive {
            if start.elapsed() > GRACE || asked.insert(process.pid()) && process.kill_with(Signal::Term).is_none() {
                process.kill();
            }
        }
        if alive.is_empty() || start.elapsed() > 2 * GRACE {
            child.kill()?;
            return Ok(child.wait()?);
        }
        thread::sleep(LONGEST_NAP);
    }
}
