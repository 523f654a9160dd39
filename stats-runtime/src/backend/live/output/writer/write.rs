//! Writes every output that has been asked for: remarks, the trace and the report.

use super::reporter::Occasion;
use super::state::{WRITER, owes_report};
use super::{fork, headroom, trace};
use crate::backend::live::count::Muted;
use crate::backend::live::sys;
use crate::backend::on::REMARKS;

/// The writer must have been set up.
pub fn everything(occasion: Occasion) {
    let _muted = Muted::new();
    if let Some(mut writer) = WRITER.lock().filter(|_| occasion != Occasion::Flush) {
        writer.headroom.release();
    }
    if owes_report() && !headroom::is_enough() {
        return sys::warn_without_allocating("stats: no report, as there is no memory left to write one\n");
    }
    // Installing these hooks allocates, which a program that asked for no report should not see.
    if owes_report() {
        fork::install_late_hooks();
    }
    let mut writer = WRITER.lock();
    if let Some(writer) = writer.as_mut().filter(|_| REMARKS) {
        match occasion {
            Occasion::Exit => writer.router.stream.stop_buffering(),
            Occasion::Flush | Occasion::Death => writer.router.stream.flush(),
        }
    }
    match occasion {
        Occasion::Flush => trace::flush(),
        Occasion::Exit | Occasion::Death => trace::finish(),
    }
    if owes_report() && writer.and_then(|mut writer| writer.reporter.write(occasion)).is_none() {
        // The counts could not be read, and a report of zeros would be taken for a true one.
        sys::warn(format_args!("no report, as a thread was stopped inside this library; call flush() sooner"));
    }
}
