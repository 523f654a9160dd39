//! What is the same on every system, and each of them uses.

use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

/// How often a `Ticker` calls its function.
pub const TICK: core::time::Duration = core::time::Duration::from_millis(10);

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
}

pub fn process_id() -> u32 {
    if cfg!(any(unix, windows)) { std::process::id() } else { 0 }
}

/// True for one caller only. Unlike with `Once`, the others do not wait, so a signal handler or a fork cannot hang them.
pub fn is_first_time(is_done: &AtomicBool) -> bool {
    !is_done.load(Relaxed) && !is_done.swap(true, Relaxed)
}
