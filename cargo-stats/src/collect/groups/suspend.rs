//! Ctrl-Z: stops the workloads and then this process, and continues them when this process is continued.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, MutexGuard, Once, PoisonError};
use std::time::Duration;
use std::{io, thread};

use nix::sys::signal::{Signal, kill, killpg, raise};
use nix::unistd::{Pid, getpgid, getpgrp, getsid};
use signal_hook::consts::{SIGCONT, SIGTSTP};
use signal_hook::flag;
use signal_hook::iterator::Signals;

use crate::collect::{clock, interrupt};

static GROUPS: Mutex<BTreeSet<Pid>> = Mutex::new(BTreeSet::new());
/// It is locked throughout a suspension, so that no workload starts meanwhile.
static MAY_START: Mutex<()> = Mutex::new(());
static POSTPONEMENTS: AtomicUsize = AtomicUsize::new(0);

/// While one is alive, a suspension waits. It is held while a workload starts, since the suspension would miss that
/// workload's group.
pub struct Postponement(());

pub fn postpone() -> Postponement {
    static LISTEN: Once = Once::new();
    // If this fails, Ctrl-Z stops this process alone.
    LISTEN.call_once(|| _ = listen());
    let _may_start = lock(&MAY_START);
    POSTPONEMENTS.fetch_add(1, SeqCst);
    Postponement(())
}

impl Drop for Postponement {
    fn drop(&mut self) {
        POSTPONEMENTS.fetch_sub(1, SeqCst);
    }
}

pub fn add(group: Pid) {
    lock(&GROUPS).insert(group);
}

pub fn remove(group: Pid) {
    lock(&GROUPS).remove(&group);
}

fn listen() -> io::Result<()> {
    // The system discards Ctrl-Z for the first group of a session, as under `ssh -t`, since no shell could continue it.
    if interrupt::is_ignored(SIGTSTP) || getsid(None) == Ok(getpgrp()) {
        return Ok(());
    }
    let latest = Arc::new(AtomicUsize::new(0));
    let mut signals = Signals::new([0; 0])?;
    let handle = signals.handle();
    let latest_seen = latest.clone();
    thread::Builder::new().spawn(move || {
        for _ in signals.forever() {
            suspend(|| latest_seen.load(SeqCst) == SIGTSTP as usize);
        }
    })?;
    for signal in [SIGCONT, SIGTSTP] {
        flag::register_usize(signal, latest.clone(), signal as usize)?;
    }
    handle.add_signal(SIGTSTP)
}

/// Returns once this process is continued. `is_still_wanted` is false if SIGCONT has come already.
fn suspend(is_still_wanted: impl Fn() -> bool) {
    let _may_start = lock(&MAY_START);
    while POSTPONEMENTS.load(SeqCst) > 0 {
        continue_half_started_child();
        thread::sleep(Duration::from_millis(1));
    }
    let groups = lock(&GROUPS);
    let pass_on = |signal| {
        for group in groups.iter() {
            let _ = killpg(*group, signal);
        }
    };
    clock::pause_during(|| {
        // Not SIGSTOP, which would keep a workload from stopping groups that it made, as nextest does for its tests.
        pass_on(Signal::SIGTSTP);
        if is_still_wanted() {
            let _ = raise(Signal::SIGSTOP);
        }
        pass_on(Signal::SIGCONT);
    });
}

/// A new child is in our group for an instant. If Ctrl-Z comes just then, the child stops before it has started its
/// program, and `spawn` waits for it for ever.
#[allow(unsafe_code)]
fn continue_half_started_child() {
    // SAFETY: zero is valid for every field, and `waitid` only fills them in. Without `WEXITED` it reaps no child.
    let stopped = unsafe {
        let mut info: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_ALL, 0, &raw mut info, libc::WSTOPPED | libc::WNOHANG);
        info.si_pid()
    };
    let child = Pid::from_raw(stopped);
    if stopped > 0 && getpgid(Some(child)) != Ok(getpgrp()) {
        let _ = kill(child, Signal::SIGCONT);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
