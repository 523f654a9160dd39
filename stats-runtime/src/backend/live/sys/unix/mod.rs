//! Unix: the process, its environment and its clock.

pub mod fatal;
mod forks;
mod hooks;
mod signals;
mod write;

use core::ffi::CStr;
use core::ptr;
use core::time::Duration;

pub use self::forks::at_fork;
pub use self::hooks::{Ticker, at_exit, at_thread_end};
pub use self::signals::{blocked_signals, uninterrupted};
pub use self::write::{append, claim, write_file, write_stream};

/// Does before `main` what a first count, which may be in a signal handler, should not have to.
pub fn start() {
    keeping_errno(|| {
        hooks::start();
        write::remember_streams();
    });
}

/// Only Windows stops the other threads before a process's last code runs.
pub fn is_last_thread() -> bool {
    false
}

/// No other living thread has the same.
pub fn thread_name() -> usize {
    // SAFETY: it has no precondition.
    unsafe { libc::pthread_self() as usize }
}

/// Looks at a variable without allocating. An unset one is empty.
pub fn peek_variable<T>(name: &CStr, inspect: impl FnOnce(&[u8]) -> T) -> T {
    // SAFETY: `getenv` returns null or a C string, which stays valid unless the environment is changed meanwhile.
    // Changing it while other threads run is already unsound.
    inspect(unsafe {
        ptr::NonNull::new(libc::getenv(name.as_ptr())).map_or(&[], |value| CStr::from_ptr(value.as_ptr()).to_bytes())
    })
}

/// Whether the program has rights that whoever set its environment lacks.
pub fn is_privileged() -> bool {
    // SAFETY: they have no preconditions.
    unsafe {
        #[cfg(any(target_os = "linux", target_os = "android"))]
        if libc::getauxval(libc::AT_SECURE) != 0 {
            return true;
        }
        libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid()
    }
}

/// Until the system sends `SIGXCPU`. `None` if there is no limit, or it has passed.
pub fn cpu_time_left() -> Option<Duration> {
    // SAFETY: zero is valid for every field, and both are valid places for the results.
    let (limit, used) = unsafe {
        let (mut limit, mut used): (libc::rlimit, libc::timespec) = core::mem::zeroed();
        libc::getrlimit(libc::RLIMIT_CPU, &raw mut limit);
        libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &raw mut used);
        (limit.rlim_cur, used)
    };
    let limit = Duration::from_secs((limit != libc::RLIM_INFINITY).then_some(limit as _)?);
    limit.checked_sub(Duration::new(used.tv_sec as u64, used.tv_nsec as u32))
}

/// The clock behind `Instant`, without its checks and conversions, which would cost a timer more than its counting.
#[inline]
pub fn nanoseconds() -> u64 {
    #[cfg(not(target_vendor = "apple"))]
    use libc::CLOCK_MONOTONIC as CLOCK;
    #[cfg(target_vendor = "apple")]
    use libc::CLOCK_UPTIME_RAW as CLOCK;
    // SAFETY: zero is a valid time, and `now` is a valid place for the result.
    let now = unsafe {
        let mut now: libc::timespec = core::mem::zeroed();
        libc::clock_gettime(CLOCK, &raw mut now);
        now
    };
    (now.tv_sec as u64).wrapping_mul(1_000_000_000).wrapping_add(now.tv_nsec as u64)
}

/// Runs `work`, and leaves `errno` as it was. A count may stand between a system call and the reading of its error.
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let Some(errno) = errno_location() else { return work() };
    let before = std::io::Error::last_os_error().raw_os_error().unwrap_or(0);
    let result = work();
    // SAFETY: it points to this thread's `errno`.
    unsafe { errno.write(before) };
    result
}

#[allow(unreachable_code, unused_unsafe, reason = "each system has its own name for it")]
fn errno_location() -> Option<*mut libc::c_int> {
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
