//! A count may stand between a system call and the reading of its error, or in a signal handler.

/// Runs `work`, and leaves `errno` as it was.
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let Some(errno) = location() else { return work() };
    // SAFETY: it points to this thread's `errno`.
    let before = unsafe { errno.read() };
    let result = work();
    // SAFETY: as above.
    unsafe { errno.write(before) };
    result
}

#[allow(unreachable_code, unused_unsafe, reason = "each system has its own name for it")]
fn location() -> Option<*mut libc::c_int> {
    // SAFETY: they have no preconditions.
    unsafe {
        #[cfg(any(target_os = "linux", target_os = "emscripten", target_os = "redox"))]
        return Some(libc::__errno_location());
        #[cfg(any(target_vendor = "apple", target_os = "freebsd"))]
        return Some(libc::__error());
        #[cfg(any(target_os = "android", target_os = "netbsd", target_os = "openbsd"))]
        return Some(libc::__errno());
        #[cfg(any(target_os = "illumos", target_os = "solaris"))]
        return Some(libc::___errno());
    }
    None
}
