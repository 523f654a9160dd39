//! Makes a workload stop and end when this process does, although it is in a process group of its own.
//!
//! A signal to our group does not reach it. `interrupt` catches those that ask us to end. That leaves Ctrl-Z, which
//! `suspend` passes on, and SIGKILL, which only another process can notice: the `warden`.

mod suspend;
pub mod warden;

use std::io;

use nix::unistd::Pid;
use process_wrap::std::{ChildWrapper, CommandWrap, ProcessGroup};

/// While it is alive, a group stops, continues and ends with this process.
pub struct Tether(Pid);

/// Starts a program as the leader of a new group.
pub fn spawn(mut command: CommandWrap) -> io::Result<(Box<dyn ChildWrapper>, Tether)> {
    let _postponement = suspend::postpone();
    warden::start();
    let leader = command.wrap(ProcessGroup::leader()).spawn()?;
    let group = Pid::from_raw(leader.id().cast_signed());
    warden::add(group);
    suspend::add(group);
    Ok((leader, Tether(group)))
}

impl Drop for Tether {
    fn drop(&mut self) {
        warden::remove(self.0);
        suspend::remove(self.0);
    }
}
