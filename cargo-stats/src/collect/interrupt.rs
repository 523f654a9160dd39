//! Ctrl-C reaches the workload too. Outliving it lets us remove its records, and stop even if it exits with success.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

#[derive(Default)]
struct Flags {
    is_fatal: Arc<AtomicBool>,
    has_arrived: Arc<AtomicBool>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags::default();
    // Without a handler Ctrl-C ends this process at once, which only leaves a temporary folder behind.
    let _ = flag::register_conditional_default(SIGINT, flags.is_fatal.clone())
        .and_then(|_| flag::register(SIGINT, flags.has_arrived.clone()))
        .and_then(|_| flag::register(SIGINT, flags.is_fatal.clone()));
    flags
});

/// `None` if Ctrl-C was pressed during `wait`. A second press ends this process at once.
pub fn deferred<T>(wait: impl FnOnce() -> T) -> Option<T> {
    FLAGS.is_fatal.store(false, SeqCst);
    let outcome = wait();
    FLAGS.is_fatal.store(true, SeqCst);
    (!FLAGS.has_arrived.load(SeqCst)).then_some(outcome)
}
