//! What any target can do through `std` alone.

use core::alloc::{GlobalAlloc, Layout};
use core::cell::Cell;
use core::ffi::CStr;
use std::alloc::System;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

use super::Stream;

/// Zero bytes, or null.
pub fn map_zeroed(length: usize) -> *mut u8 {
    // SAFETY: the size is not zero.
    layout(length).map_or(core::ptr::null_mut(), |layout| unsafe { System.alloc_zeroed(layout) })
}

/// # Safety
///
/// `mapped` must come from `map_zeroed` with this length, and nothing may use it afterwards.
pub unsafe fn unmap(mapped: *mut u8, length: usize) {
    // SAFETY: as the caller promises.
    layout(length).inspect(|layout| unsafe { System.dealloc(mapped, *layout) });
}

fn layout(length: usize) -> Option<Layout> {
    Layout::from_size_align(length.max(1), 16).ok()
}

/// No other living thread has the same.
pub fn thread_name() -> usize {
    std::thread_local!(static NAME: Cell<u8> = const { Cell::new(0) });
    NAME.with(|name| core::ptr::from_ref(name).addr())
}

/// There is no exit hook here, so a program calls `flush`.
pub fn at_exit(_: extern "C" fn()) {}

pub fn at_fork(_: extern "C" fn(), _: extern "C" fn(), _: extern "C" fn()) {}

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

pub fn open(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    options.create(true).open(path)
}

pub fn claim(_: &File) -> bool {
    true
}

pub struct Thread;

impl Thread {
    pub fn spawn(work: fn()) -> Option<Self> {
        std::thread::Builder::new().spawn(work).ok().map(|_| Self)
    }

    /// It does not wait: on Windows, a thread cannot end while a library is being unloaded.
    pub fn join(self) {}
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
