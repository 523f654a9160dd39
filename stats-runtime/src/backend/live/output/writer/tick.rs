//! What the background thread does at each tick. `background` decides whether there is such a thread.

use super::reporter::{self, Occasion};
use super::state::WRITER;
use super::{background, fork, headroom, trace, write};
use crate::backend::live::count::Muted;
use crate::backend::live::sys;

pub fn run() {
    let _muted = Muted::new();
    sys::fatal::serve(|| write::everything(Occasion::Death));
    if background::is_time_up() {
        write::everything(Occasion::Death);
    } else if background::is_record_due() && headroom::is_enough() {
        write_interim_record();
        trace::flush();
    }
}

/// The lock is released during the slow part, since the program's remarks and attempts need it.
fn write_interim_record() {
    fork::install_late_hooks();
    let Some(draft) = WRITER.lock().and_then(|mut writer| writer.reporter.start_interim()) else { return };
    let written = reporter::write_interim(&draft);
    if let Some(mut writer) = WRITER.lock() {
        writer.reporter.finish_interim(draft, written);
    }
}
