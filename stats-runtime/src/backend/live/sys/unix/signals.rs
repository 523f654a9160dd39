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
pub fn without_write_signals<T>(write: impl FnOnce() -> std::io::Result<T>) -> std::io::Result<T> {
    const SIGNALS: [libc::c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];
    let blocked = Blocked::new(&set_of(&SIGNALS));
    let result = write();
    for signal in SIGNALS.into_iter().filter(|_| result.is_err()) {
        // SAFETY: the set is initialized.
        if unsafe { libc::sigismember(&raw const blocked.previous_mask, signal) } != 1 {
            discard(signal);
        }
    }
    result
}

/// It must not wait: another thread may take a signal that is pending for the whole process.
fn discard(signal: libc::c_int) {
    #[cfg(any(target_os = "linux", target_os = "freebsd", target_os = "netbsd", target_os = "illumos"))]
    // SAFETY: the set is initialized, and zero is a valid time.
    unsafe {
        libc::sigtimedwait(&set_of(&[signal]), ptr::null_mut(), &mem::zeroed());
    }
    // With no time limit to give, we make sure of one that is this thread's. It merges with one already there.
    #[cfg(not(any(target_os = "linux", target_os = "freebsd", target_os = "netbsd", target_os = "illumos")))]
    // SAFETY: the set is initialized, and the signal is blocked.
    unsafe {
        if libc::raise(signal) == 0 {
            libc::sigwait(&set_of(&[signal]), &mut 0);
        }
    }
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

pub(super) fn set_of(signals: &[libc::c_int]) -> libc::sigset_t {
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
