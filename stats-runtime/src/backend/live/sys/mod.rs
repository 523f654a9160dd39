//! The operating system: memory, hooks, and writes that cannot harm the program.

#![allow(unsafe_code)]

mod lock;
#[cfg(not(unix))]
#[cfg_attr(windows, allow(dead_code, reason = "Windows takes only a part"))]
mod portable;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use lock::holds_a_lock;
pub use lock::{Guard, Lock, Rank};
#[cfg(not(any(unix, windows)))]
pub use portable::*;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(not(unix))]
pub use {run as keeping_errno, run as uninterrupted};

/// Where there is no `errno` to keep, and no signal to block.
#[cfg(not(unix))]
pub fn run<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// Only Windows stops the other threads before a process's last code runs.
#[cfg(not(windows))]
pub fn is_last_thread() -> bool {
    false
}

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
}

pub fn open_to_append(path: &std::path::Path) -> std::io::Result<std::fs::File> {
    open(std::fs::OpenOptions::new().append(true), path)
}

/// Prints one line on standard error, or nothing if that is impossible.
pub fn warn(message: core::fmt::Arguments<'_>) {
    let message = alloc::format!("{message}");
    let line = alloc::format!("stats: {}\n", crate::data::value::one_line(&message));
    let _ = write_stream(Stream::Error, line.as_bytes());
}

/// A setuid program must not write where its caller chooses, so it sees no variables.
pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty() && !is_privileged())
}
