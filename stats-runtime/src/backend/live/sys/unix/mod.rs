//! Unix: memory, hooks and the environment.

mod errno;
mod exit;
pub mod fatal;
mod signals;
mod streams;
mod thread;
mod write;

use core::ffi::{CStr, c_void};
use core::ptr;
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{AcqRel, Acquire};

pub use errno::keeping_errno;
pub use exit::at_exit;
pub use signals::uninterrupted;
pub use streams::write_stream;
pub use thread::Thread;
pub use write::{append, claim, open, write_file};

/// Does before `main` what a first count, which may be in a signal handler, should not have to.
pub fn start() {
    keeping_errno(|| {
        create_thread_key();
        streams::remember();
    });
}

/// Zero bytes, or null. The system supplies each page when it is first written.
pub fn map_zeroed(length: usize) -> *mut u8 {
    keeping_errno(|| map(length))
}

fn map(length: usize) -> *mut u8 {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: a new anonymous mapping aliases nothing.
    let mapped = unsafe { libc::mmap(ptr::null_mut(), length, access, flags, -1, 0) };
    if mapped == libc::MAP_FAILED {
        return ptr::null_mut();
    }
    // One huge page would cost more than all the slots that a thread is likely to touch.
    #[cfg(any(target_os = "linux", target_os = "android"))]
    // SAFETY: advice on our own mapping.
    unsafe {
        libc::madvise(mapped, length, libc::MADV_NOHUGEPAGE)
    };
    mapped.cast()
}

/// # Safety
///
/// `mapped` must come from `map_zeroed`, and nothing may use it afterwards.
pub unsafe fn unmap(mapped: *mut u8, length: usize) {
    // SAFETY: as the caller promises.
    unsafe { libc::munmap(mapped.cast(), length) };
}

/// No other living thread has the same.
pub fn thread_name() -> usize {
    // SAFETY: it has no precondition.
    unsafe { libc::pthread_self() as usize }
}

pub fn at_fork(before: extern "C" fn(), in_parent: extern "C" fn(), in_child: extern "C" fn()) {
    if exit::is_ending() {
        return;
    }
    #[cfg(not(target_os = "emscripten"))]
    // SAFETY: it only stores the pointers.
    unsafe {
        libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child))
    };
}

/// The key whose destructor sees threads end, plus one; or one of the states below.
static THREAD_KEY: AtomicUsize = AtomicUsize::new(NO_KEY_YET);
const NO_KEY_YET: usize = 0;
const KEY_DELETED: usize = usize::MAX;

/// Runs `hook` when this thread ends.
///
/// A key's destructor, unlike a thread-local's, can be set from inside an allocator or from another destructor, and
/// does not stop a library from being unloaded.
pub fn at_thread_end(hook: fn()) {
    if THREAD_KEY.load(Acquire) == NO_KEY_YET {
        create_thread_key();
    }
    if let Some(key) = decode_key(THREAD_KEY.load(Acquire)) {
        // SAFETY: the key is ours, and its destructor expects a `fn()`.
        unsafe { libc::pthread_setspecific(key, hook as *const c_void) };
    }
}

fn create_thread_key() {
    unsafe extern "C" fn run(hook: *mut c_void) {
        // SAFETY: only `at_thread_end` sets the key, always to a `fn()`.
        unsafe { core::mem::transmute::<*mut c_void, fn()>(hook)() };
    }
    /// Once a library is unloaded, a thread that ends must not call into it.
    extern "C" fn delete() {
        if let Some(key) = decode_key(THREAD_KEY.swap(KEY_DELETED, AcqRel)) {
            // SAFETY: the key is ours, and is not handed out again.
            unsafe { libc::pthread_key_delete(key) };
        }
    }

    let mut key = 0;
    // SAFETY: `key` is a valid place for the result.
    if unsafe { libc::pthread_key_create(&raw mut key, Some(run)) } != 0 {
        return;
    }
    if THREAD_KEY.compare_exchange(NO_KEY_YET, key as usize + 1, AcqRel, Acquire).is_ok() {
        at_exit(delete);
    } else {
        // SAFETY: another thread's key is used, and nobody has seen this one.
        unsafe { libc::pthread_key_delete(key) };
    }
}

fn decode_key(state: usize) -> Option<libc::pthread_key_t> {
    (state != NO_KEY_YET && state != KEY_DELETED).then(|| (state - 1) as libc::pthread_key_t)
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
    #[cfg(any(target_os = "linux", target_os = "android"))]
    // SAFETY: it has no precondition.
    if unsafe { libc::getauxval(libc::AT_SECURE) } != 0 {
        return true;
    }
    // SAFETY: they have no preconditions.
    unsafe { libc::getuid() != libc::geteuid() || libc::getgid() != libc::getegid() }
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
