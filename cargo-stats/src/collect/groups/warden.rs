//! A second process, which ends the workloads if this one is killed.
//!
//! One warden serves all inputs, from a process group of its own. We write a line to its pipe as each workload starts
//! and ends, `+GROUP` and `-GROUP`. However we die, the system closes that pipe, and the warden ends the groups that are left.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, thread};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use crate::console;

/// The first argument that makes this program the warden.
pub const FLAG: &str = "--warden";
/// Time for a workload to pass SIGTERM on to groups that it made, as nextest does for its tests.
const GRACE: Duration = Duration::from_millis(250);

static PIPE: LazyLock<Option<ChildStdin>> = LazyLock::new(|| {
    let warden = env::current_exe().and_then(|program| {
        let mut command = Command::new(program);
        // The warden must not hold our output open, or whoever reads that would wait for it.
        command.arg(FLAG).process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()
    });
    match warden {
        Ok(warden) => warden.stdin,
        Err(error) => {
            console::warn(format_args!(
                "cannot start a copy of this program ({error}), so SIGKILL will not end the workload"
            ));
            None
        }
    }
});

/// Does nothing after the first time.
pub(super) fn start() {
    LazyLock::force(&PIPE);
}

pub(super) fn add(group: Pid) {
    send(&format!("+{group}\n"));
}

pub(super) fn remove(group: Pid) {
    send(&format!("-{group}\n"));
}

/// A short write to a pipe stays whole, so threads need no lock.
fn send(line: &str) {
    if let Some(mut pipe) = PIPE.as_ref() {
        // This fails if someone has killed the warden, which is no reason to give up the run.
        let _ = pipe.write_all(line.as_bytes());
    }
}

/// The main function of the warden's process.
pub fn run() {
    let mut groups = BTreeSet::new();
    for line in io::stdin().lines().map_while(Result::ok) {
        // To `killpg`, 0 is the caller's group, and 1 may be every process.
        let group_after = |sign| line.strip_prefix(sign)?.parse().ok().filter(|id| *id > 1).map(Pid::from_raw);
        if let Some(group) = group_after('+') {
            groups.insert(group);
        } else if let Some(group) = group_after('-') {
            groups.remove(&group);
        }
    }
    // SIGCONT wakes a stopped process, so that it receives the SIGTERM.
    groups.retain(|group| killpg(*group, Signal::SIGTERM).and_then(|()| killpg(*group, Signal::SIGCONT)).is_ok());
    if !groups.is_empty() {
        thread::sleep(GRACE);
    }
    for group in groups {
        let _ = killpg(group, Signal::SIGKILL);
    }
}
