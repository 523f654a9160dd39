//! What happens when the process exits, or when this library is unloaded.

use super::reporter::Occasion;
use super::state::WRITER;
use super::write;
use crate::backend::live::count::Muted;
use crate::backend::live::sys;

pub fn run() {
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
    sys::fatal::give_back();
    if let Some(ticker) = ticker {
        ticker.stop();
    }
}
