//! Signals, held back for a moment on one thread.

use core::{mem, ptr};

/// Runs `work`, which must not wait for another thread, where no handler can interrupt it.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let mut all = set_of(&[]);
    // SAFETY: the set is initialized.
    unsafe {
        libc::sigfillset(&raw mut all);
        // These come from the work itself, and would be fatal if blocked. A sandbox may rely on `SIGSYS`.
        for signal in [libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGSEGV, libc::SIGSYS, libc::SIGTRAP] {
            libc::sigdelset(&raw mut all, signal);
        }
    }
    let _blocked = Blocked::new(&all);
    work()
}

/// Runs `write`, and discards the signals with which its failure would kill the process.
pub fn without_write_signals<T>(write: impl FnOnce() -> T) -> T {
    const SIGNALS: [libc::c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];
    let blocked = Blocked::new(&set_of(&SIGNALS));
    let result = write();
    let mut pending = set_of(&[]);
    // SAFETY: every set is initialized, and `sigwait` returns at once for a signal that is pending.
    unsafe {
        libc::sigpending(&raw mut pending);
        for signal in SIGNALS {
            let was_blocked = libc::sigismember(&raw const blocked.previous_mask, signal) == 1;
            if !was_blocked && libc::sigismember(&raw const pending, signal) == 1 {
                libc::sigwait(&set_of(&[signal]), &mut 0);
            }
        }
    }
    result
}

struct Blocked {
    previous_mask: libc::sigset_t,
}

impl Blocked {
    fn new(signals: &libc::sigset_t) -> Self {
        let mut previous_mask = set_of(&[]);
        // SAFETY: both sets are initialized.
        unsafe { libc::pthread_sigmask(libc::SIG_BLOCK, signals, &raw mut previous_mask) };
        Self { previous_mask }
    }
}

impl Drop for Blocked {
    fn drop(&mut self) {
        // SAFETY: the set is initialized.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &raw const self.previous_mask, ptr::null_mut()) };
    }
}

fn set_of(signals: &[libc::c_int]) -> libc::sigset_t {
    // SAFETY: a set is plain integers, and `sigemptyset` initializes it.
    unsafe {
        let mut set = mem::zeroed();
        libc::sigemptyset(&raw mut set);
        for signal in signals {
            libc::sigaddset(&raw mut set, *signal);
        }
        set
    }
}
