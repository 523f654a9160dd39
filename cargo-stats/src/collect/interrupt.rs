//! Ctrl-C and SIGTERM. Outliving them lets us end the workload and remove its records, and stop even if it succeeds.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[derive(Default)]
struct Flags {
    is_fatal: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
    deferrals: Mutex<usize>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags::default();
    for signal in [SIGINT, SIGTERM] {
        // Without a handler the signal ends this process at once, which only leaves a temporary folder behind.
        let _ = flag::register_conditional_default(signal, flags.is_fatal.clone())
            .and_then(|_| flag::register_usize(signal, flags.signal.clone(), signal as usize));
    }
    // A second Ctrl-C is fatal. `timeout` sends SIGTERM twice, so that is not.
    let _ = flag::register(SIGINT, flags.is_fatal.clone());
    flags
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
    let mut deferrals = FLAGS.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
    *deferrals = deferrals.saturating_add_signed(change);
    FLAGS.is_fatal.store(*deferrals == 0 || FLAGS.signal.load(SeqCst) == SIGINT as usize, SeqCst);
}

pub fn has_arrived() -> bool {
    FLAGS.signal.load(SeqCst) != 0
}

/// The terminal sends Ctrl-C to the workload too, but SIGTERM may have come to us alone.
pub fn must_be_passed_on() -> bool {
    FLAGS.signal.load(SeqCst) == SIGTERM as usize
}
