//! Windows: the environment and the standard streams.

mod hooks;

use alloc::string::String;
use alloc::vec::Vec;
use core::ffi::{CStr, c_char, c_void};
use core::mem::ManuallyDrop;
use core::ptr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::io::{FromRawHandle, RawHandle};

use super::common::Stream;
pub use super::portable::{
    append, at_fork, blocked_signals, claim, cpu_time_left, fatal, is_privileged, keeping_errno, nanoseconds, start,
    uninterrupted, write_file,
};
pub use hooks::{Ticker, at_exit, at_thread_end, is_last_thread};

const STD_OUTPUT_HANDLE: u32 = -11_i32 as u32;
const STD_ERROR_HANDLE: u32 = -12_i32 as u32;
const INVALID_HANDLE_VALUE: isize = -1;

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetConsoleMode(console: RawHandle, mode: *mut u32) -> i32;
    safe fn GetCurrentThreadId() -> u32;
    fn GetEnvironmentVariableA(name: *const c_char, buffer: *mut u8, size: u32) -> u32;
    safe fn GetStdHandle(which: u32) -> RawHandle;
    fn WriteConsoleW(console: RawHandle, text: *const u16, length: u32, written: *mut u32, _: *const c_void) -> i32;
}

/// No other living thread has the same.
pub fn thread_name() -> usize {
    GetCurrentThreadId() as usize
}

/// Looks at a variable without allocating. An unset one is empty, and a long one reads as an ellipsis.
pub fn peek_variable<T>(name: &CStr, inspect: impl FnOnce(&[u8]) -> T) -> T {
    let mut buffer = [0; 32];
    // SAFETY: `name` is a C string, and the size is the buffer's.
    let length = unsafe { GetEnvironmentVariableA(name.as_ptr(), buffer.as_mut_ptr(), buffer.len() as u32) };
    inspect(buffer.get(..length as usize).unwrap_or(b"..."))
}

/// Bypasses `std`'s lock on the stream, which another thread may hold for ever.
pub fn write_stream(stream: Stream, bytes: &[u8]) -> io::Result<()> {
    let handle = GetStdHandle(match stream {
        Stream::Output => STD_OUTPUT_HANDLE,
        Stream::Error => STD_ERROR_HANDLE,
    });
    if handle.is_null() || handle as isize == INVALID_HANDLE_VALUE {
        return Err(io::Error::new(ErrorKind::NotFound, "the process has none"));
    }
    // SAFETY: it fails for a handle that is no console's, and the place for the mode is valid.
    if unsafe { GetConsoleMode(handle, &mut 0) } != 0 {
        return write_console(handle, &String::from_utf8_lossy(bytes));
    }
    // SAFETY: the standard handles are the process's to use, and this one is not closed here.
    write_file(&ManuallyDrop::new(unsafe { File::from_raw_handle(handle) }), bytes)
}

/// A console would read bytes in its own code page, so it is given UTF-16.
fn write_console(console: RawHandle, text: &str) -> io::Result<()> {
    /// Old consoles refuse long writes.
    const PIECE: usize = 4096;
    let units: Vec<u16> = text.encode_utf16().collect();
    let mut rest = &units[..];
    while !rest.is_empty() {
        let splits_pair = rest.get(PIECE).is_some_and(|unit| (0xdc00..0xe000).contains(unit));
        let length = rest.len().min(PIECE - usize::from(splits_pair));
        let mut written = 0;
        // SAFETY: `rest` has at least `length` units, and `written` is a valid place for the result.
        if unsafe { WriteConsoleW(console, rest.as_ptr(), length as u32, &raw mut written, ptr::null()) } == 0 {
            return Err(io::Error::last_os_error());
        }
        rest = rest.get(written as usize..).filter(|_| written > 0).ok_or(ErrorKind::WriteZero)?;
    }
    Ok(())
}
