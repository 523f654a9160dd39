//! What any target can do through `std` alone.

use alloc::sync::Arc;
use core::cell::Cell;
use core::ffi::CStr;
use std::fs::File;
use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::Instant;

pub use self::{run as keeping_errno, run as uninterrupted};
use super::common::{Stream, TICK};

/// There is no `errno` to keep, and no signal to block.
pub fn run<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// There are no signals to report on.
pub mod fatal {
    pub fn take(_: fn() -> bool) -> bool {
        false
    }

    pub fn give_back() {}

    pub fn serve(_: impl FnOnce()) {}

    pub fn note_progress() {}
}

pub fn blocked_signals() -> u64 {
    0
}

pub fn cpu_time_left() -> Option<core::time::Duration> {
    None
}

pub fn start() {}

pub fn is_last_thread() -> bool {
    false
}

/// No other living thread has the same.
pub fn thread_name() -> usize {
    std::thread_local!(static NAME: Cell<u8> = const { Cell::new(0) });
    NAME.with(|name| core::ptr::from_ref(name).addr())
}

/// There is no exit hook here, so a program calls `flush`.
pub fn at_exit(_: fn()) {}

pub fn at_fork(_: fn(), _: fn(), _: fn()) {}

/// Runs `hook` when this thread ends.
pub fn at_thread_end(hook: fn()) {
    struct Hook(Cell<Option<fn()>>);
    impl Drop for Hook {
        fn drop(&mut self) {
            if let Some(hook) = self.0.take() {
                hook();
            }
        }
    }
    std::thread_local!(static HOOK: Hook = const { Hook(Cell::new(None)) });
    let _ = HOOK.try_with(|registered| registered.0.set(Some(hook)));
}

/// The environment cannot be read without allocating, so it looks empty until start-up has read it.
pub fn peek_variable<T>(_: &CStr, inspect: impl FnOnce(&[u8]) -> T) -> T {
    inspect(&[])
}

pub fn is_privileged() -> bool {
    false
}

pub fn write_stream(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    match stream {
        Stream::Output => io::stdout().write_all(bytes),
        Stream::Error => io::stderr().write_all(bytes),
    }
}

pub fn claim(_: &File) -> bool {
    true
}

/// A thread that calls a function at each tick, for as long as it shares this with its owner.
pub struct Ticker(Arc<fn()>);

impl Ticker {
    pub fn start(tick: fn()) -> Option<Self> {
        let ticker = Self(Arc::new(tick));
        let tick = Arc::downgrade(&ticker.0);
        let work = move || {
            while let Some(tick) = tick.upgrade() {
                tick();
                std::thread::sleep(TICK);
            }
        };
        std::thread::Builder::new().spawn(work).ok().map(|_| ticker)
    }

    pub fn is_running(&self) -> bool {
        true
    }

    pub fn stop(self) {}
}

pub fn append(file: &File, bytes: &[u8]) -> io::Result<()> {
    write_file(file, bytes)
}

pub fn write_file(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    file.write_all(bytes)
}

/// Since some fixed moment. It stands still where `Instant::now` would panic.
pub fn nanoseconds() -> u64 {
    static ORIGIN: OnceLock<Instant> = OnceLock::new();
    if cfg!(all(target_family = "wasm", target_os = "unknown")) {
        return 0;
    }
    ORIGIN.get_or_init(Instant::now).elapsed().as_nanos() as u64
}
