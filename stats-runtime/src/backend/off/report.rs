//! Reports in a build without statistics.

use core::sync::atomic::AtomicBool;
use core::time::Duration;
use std::path::Path;

use crate::format::{DISABLED, Format};

pub fn print(_: Format) {
    explain();
}

pub fn to_file(_: &Path) {
    explain();
}

pub fn to_dir(_: &Path) {
    explain();
}

#[inline]
pub fn filter(_: &str) {}

#[inline]
pub fn case(_: &str) {}

#[inline]
pub fn allow(_: &str) {}

pub fn trace(_: &Path) {
    explain();
}

#[inline]
pub fn trace_threshold(_: Duration) {}

#[inline]
pub fn interval(_: Duration) {}

#[inline]
pub fn on_signal() {}

#[inline]
pub fn from_env() {}

#[inline]
pub fn flush() {}

fn explain() {
    static SAID: AtomicBool = AtomicBool::new(false);
    super::say_once(&SAID, DISABLED);
}
