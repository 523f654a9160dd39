//! Asking for a report from code.

use core::time::Duration;
use std::path::Path;

use super::writer::{self, configure, trace};
pub use super::writer::{from_env, is_requested};
use crate::backend::live::cases;
use crate::format::Format;

pub fn print(format: Format) {
    configure(|writer| writer.reporter.format = Some(format));
}

pub fn to_file(path: &Path) {
    configure(|writer| writer.reporter.set_file(path));
}

pub fn to_dir(path: &Path) {
    configure(|writer| writer.reporter.set_dir(path));
}

pub fn filter(pattern: &str) {
    configure(|writer| writer.reporter.set_filter("the statistics filter", pattern));
}

pub fn case(name: &str) {
    configure(|writer| {
        cases::name_process(name, false);
        writer.reporter.mark();
    });
}

pub fn allow(setting: &str) {
    configure(|writer| writer.judge.set(setting));
}

pub fn trace(path: &Path) {
    configure(|_| trace::start(path));
}

pub fn trace_threshold(threshold: Duration) {
    configure(|_| trace::set_threshold(threshold));
}

pub fn interval(interval: Duration) {
    configure(|writer| writer.background.set_interval("the interval", interval, writer.reporter.folder.is_some()));
}

pub fn on_signal() {
    configure(|writer| writer.background.report_on_signals());
}

pub fn flush() {
    writer::flush();
}

/// Call this after the totals have been reset.
pub fn note_reset() {
    if is_requested() {
        configure(|writer| writer.reporter.batches.note_reset());
    }
}
