//! The operating system: memory, hooks, and writes that cannot harm the program.

#![allow(unsafe_code)]

pub mod cpu;
mod lock;
pub mod memory;
mod own_file;

use alloc::string::String;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

pub use self::lock::{Guard, Lock, Rank};
pub use self::own_file::OwnFile;

crate::data::choose! {
    if all(unix, not(miri)) {
        mod unix;
        pub use self::unix::*;
    } else if all(windows, not(miri)) {
        #[allow(dead_code, reason = "Windows takes only a part")]
        mod portable;
        mod windows;
        pub use self::windows::*;
    } else {
        mod portable;
        pub use self::portable::*;
    }
}

/// How often a [`Ticker`] calls its function.
pub const TICK: core::time::Duration = core::time::Duration::from_millis(10);

#[derive(Clone, Copy)]
pub enum Stream {
    Output,
    Error,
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

pub fn process_id() -> u32 {
    if cfg!(any(unix, windows)) { std::process::id() } else { 0 }
}

/// Only Linux is asked.
pub fn may_be_main_thread() -> bool {
    #[cfg(all(target_os = "linux", not(miri)))]
    // SAFETY: they have no preconditions.
    return unsafe { libc::syscall(libc::SYS_gettid) == libc::c_long::from(libc::getpid()) };
    #[cfg(not(all(target_os = "linux", not(miri))))]
    true
}

/// This process's arguments, for people to read.
pub fn command_line() -> String {
    let mut line = String::new();
    std::env::args_os().for_each(|word| line.extend([&*word.to_string_lossy(), " "]));
    line.pop();
    line
}

/// True for one caller only. Unlike with `Once`, the others do not wait, so a signal handler or a fork cannot hang them.
pub fn is_first_time(is_done: &AtomicBool) -> bool {
    !is_done.load(Relaxed) && !is_done.swap(true, Relaxed)
}
