//! Reports in a build without statistics.

use core::sync::atomic::AtomicBool;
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

#[inline]
pub fn from_env() {}

#[inline]
pub fn flush() {}

fn explain() {
    static SAID: AtomicBool = AtomicBool::new(false);
    super::say_once(&SAID, DISABLED);
}
