//! Blocking, sending and handling signals.

use core::ffi::c_int;
use core::{mem, ptr};

const WRITE_SIGNALS: [c_int; 2] = [libc::SIGPIPE, libc::SIGXFSZ];

/// Runs `work`, which must not wait for another thread, where no handler can interrupt it.
pub fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _blocked = block_all();
    work()
}

#[inline(never)]
fn block_all() -> Blocked {
    // SAFETY: a set is plain integers, and `sigfillset` initializes it.
    let all = unsafe {
        let mut all = mem::zeroed();
        libc::sigfillset(&raw mut all);
        // These come from the work itself, and would be fatal if blocked. A sandbox may rely on `SIGSYS`.
        for signal in [libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGSEGV, libc::SIGSYS, libc::SIGTRAP] {
            libc::sigdelset(&raw mut all, signal);
        }
        all
    };
    Blocked::new(&all)
}

/// A digest of the signals that this thread has blocked, other than those which our writes block. It is 0 for none.
pub fn blocked_signals() -> u64 {
    let mut set = set_of(&[]);
    // SAFETY: the set is initialized, and is plain integers.
    let bytes = unsafe {
        libc::pthread_sigmask(libc::SIG_BLOCK, &set_of(&[]), &raw mut set);
        for signal in WRITE_SIGNALS {
            let _ = libc::sigdelset(&raw mut set, signal);
        }
        core::slice::from_raw_parts((&raw const set).cast::<u8>(), size_of_val(&set).min(16))
    };
    bytes.iter().fold(0, |digest, byte| digest.rotate_left(8) ^ u64::from(*byte))
}

/// Runs `write`, and discards the signals with which its failure would kill the process.
pub fn without_write_signals<T>(write: impl FnOnce() -> std::io::Result<T>) -> std::io::Result<T> {
    let blocked = Blocked::new(&set_of(&WRITE_SIGNALS));
    let result = write();
    for signal in WRITE_SIGNALS.into_iter().filter(|_| result.is_err()) {
        // SAFETY: the set is initialized.
        if unsafe { libc::sigismember(&raw const blocked.previous_mask, signal) } != 1 {
            discard(signal);
        }
    }
    result
}

/// Discards a pending signal. It must not wait, since another thread may take a signal that is pending for the whole
/// process.
fn discard(signal: c_int) {
    // SAFETY: the sets are initialized, zero is a valid time, and the signal is blocked.
    unsafe {
        #[cfg(any(target_os = "linux", target_os = "freebsd", target_os = "netbsd", target_os = "illumos"))]
        libc::sigtimedwait(&set_of(&[signal]), ptr::null_mut(), &mem::zeroed());
        // Without `sigtimedwait`, raise the signal on this thread, so that `sigwait` is sure to return. It merges with
        // one that is already pending. macOS drops an ignored signal even while it is blocked, so check that it is
        // pending first.
        #[cfg(not(any(target_os = "linux", target_os = "freebsd", target_os = "netbsd", target_os = "illumos")))]
        {
            let mut pending = set_of(&[]);
            let is_raised = libc::raise(signal) == 0 && libc::sigpending(&raw mut pending) == 0;
            if is_raised && libc::sigismember(&raw const pending, signal) == 1 {
                libc::sigwait(&set_of(&[signal]), &mut 0);
            }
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

#[inline(never)]
fn set_of(signals: &[c_int]) -> libc::sigset_t {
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

pub fn send_to_process(signal: c_int) {
    // SAFETY: they have no preconditions.
    unsafe { libc::kill(libc::getpid(), signal) };
}

/// Ends the process as the signal would have.
pub fn die_of(signal: c_int) {
    set_action(signal, libc::SIG_DFL);
    // SAFETY: the set is initialized.
    unsafe {
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &set_of(&[signal]), ptr::null_mut());
        libc::raise(signal);
    }
}

pub fn action_of(signal: c_int) -> libc::sighandler_t {
    // SAFETY: zero is valid for every field, and `action` is a valid place for the result.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &raw mut action);
        action.sa_sigaction
    }
}

pub fn set_action(signal: c_int, handler: libc::sighandler_t) {
    // SAFETY: zero is valid for every field, and the handler is the default or takes one `c_int`.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handler;
        action.sa_flags = libc::SA_RESTART as _;
        libc::sigfillset(&raw mut action.sa_mask);
        libc::sigaction(signal, &raw const action, ptr::null_mut());
    }
}
