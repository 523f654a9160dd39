//! Ctrl-C and other signals that ask us to stop. We put off dying until we have ended the workload and removed its
//! records.

use std::ffi::c_int;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::signal::*;
use signal_hook::flag;

#[cfg(unix)]
const SIGNALS: [c_int; 4] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: [c_int; 2] = [SIGINT, SIGTERM];

static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static DEFERRALS: Mutex<usize> = Mutex::new(0);
static IS_FATAL: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let is_fatal = Arc::<AtomicBool>::default();
    // A signal that is ignored, as under `nohup`, gets no handler. It then stays ignored in the workload too.
    for signal in SIGNALS.into_iter().filter(|signal| !is_ignored(*signal)) {
        // Without a handler the signal ends this process at once, which only leaves a temporary folder behind.
        let _ = flag::register_conditional_default(signal, is_fatal.clone())
            .and_then(|_| flag::register_usize(signal, SIGNAL.clone(), signal as usize));
    }
    is_fatal
});

/// While one is alive, a signal is only noted.
pub struct Deferral(());

impl Deferral {
    pub fn new() -> Self {
        count(1);
        Self(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        count(-1);
    }
}

fn count(change: isize) {
    let mut deferrals = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
    *deferrals = deferrals.saturating_add_signed(change);
    IS_FATAL.store(*deferrals == 0, SeqCst);
}

pub fn signal() -> Option<c_int> {
    Some(SIGNAL.load(SeqCst) as c_int).filter(|signal| *signal != 0)
}

pub fn has_arrived() -> bool {
    signal().is_some()
}

/// If a signal from the terminal has come, dies of it now. A shell's loop stops at Ctrl-C only if the command died of
/// the signal.
pub fn die_if_interrupted() {
    if let Some(signal) = signal().filter(|signal| *signal != SIGTERM) {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

#[cfg(unix)]
#[allow(unsafe_code)]
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zero is valid for every field, and with no new action the call only fills in the present one.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
fn is_ignored(_: c_int) -> bool {
    false
}
