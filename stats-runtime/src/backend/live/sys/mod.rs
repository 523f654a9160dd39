//! The operating system: memory, hooks, and writes that cannot harm the program.

#![allow(unsafe_code)]

mod cancellation;
mod common;
pub mod cpu;
pub mod image;
mod lock;
pub mod memory;
mod own_file;

use alloc::string::String;
use core::time::Duration;

use self::cancellation::without_cancellation;
pub use self::common::{Stream, TICK, is_first_time, process_id};
pub use self::lock::{Lock, LockGuard, Rank};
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

/// Prints one line on standard error, or nothing if that is impossible.
pub fn warn(message: core::fmt::Arguments<'_>) {
    let message = alloc::format!("{message}");
    warn_without_allocating(&alloc::format!("stats: {}\n", crate::data::value::one_line(&message)));
}

pub fn warn_without_allocating(line: &str) {
    let _ = without_cancellation(|| write_stream(Stream::Error, line.as_bytes()));
}

/// A setuid program must not write where its caller chooses, so it sees no variables.
#[inline(never)]
pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty() && !is_privileged())
}

/// False only if this is known not to be the main thread. Only Linux can tell.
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
    for word in std::env::args_os() {
        line.extend([&*word.to_string_lossy(), " "]);
    }
    line.pop();
    line
}

/// Tries until `attempt` succeeds. It gives up after `most_waits`, of which 10,000 take about a second.
#[inline]
pub fn wait_for<T>(most_waits: u32, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    attempt().or_else(|| (0..most_waits).take_while(|waits| keep_waiting(*waits)).find_map(|_| attempt()))
}

/// Waits a little, and longer as `waits_so_far` grows. Returns false if waiting is useless, since all other threads
/// have been stopped.
pub fn keep_waiting(waits_so_far: u32) -> bool {
    match waits_so_far {
        ..100 => core::hint::spin_loop(),
        100..200 => std::thread::yield_now(),
        // Yielding would never let a thread of lower priority run.
        _ => keeping_errno(|| without_cancellation(|| std::thread::sleep(Duration::from_micros(50)))),
    }
    !is_last_thread()
}
