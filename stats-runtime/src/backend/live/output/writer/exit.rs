//! What happens when the process exits, or when this library is unloaded.

use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::Relaxed;

use super::reporter::Occasion;
use super::state::WRITER;
use super::write;
use crate::backend::live::count::Muted;
use crate::backend::live::sys;

/// The process that is writing its last report, or 0.
static EXITING: AtomicU32 = AtomicU32::new(0);

/// The writer's lock is not fair, so a thread that flushes in a loop could keep an exit waiting. This lets the exit go
/// first, for up to a second.
pub fn give_way() {
    const MOST_WAITS: u32 = 10_000;
    sys::wait_for(MOST_WAITS, || (EXITING.load(Relaxed) != sys::process_id()).then_some(()));
}

pub fn run() {
    EXITING.store(sys::process_id(), Relaxed);
    // Unwinding out of an exit hook would abort, and so change the exit status.
    let _ = std::panic::catch_unwind(|| write::everything(Occasion::Exit));
    let _muted = Muted::new();
    let ticker = WRITER.lock().and_then(|mut writer| {
        // A journal means that `cargo stats` is bisecting. It gives every process the same `RUST_STATS_ALLOW`, so a
        // rule that had no effect in this one deserves no warning.
        if writer.journal.is_none() {
            writer.judge.finish();
        }
        writer.background.ticker.take()
    });
    EXITING.store(0, Relaxed);
    sys::fatal::give_back();
    if let Some(ticker) = ticker {
        ticker.stop();
    }
}
