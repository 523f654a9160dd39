//! How the system calls the library: at exit, at the end of a thread, and at each tick.
//!
//! No hook may run after the library has been unloaded, so each is removed on the way out.

use core::ffi::c_void;
use core::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use core::sync::atomic::{AtomicU32, AtomicUsize};
use core::{mem, ptr};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::sync::{Condvar, Mutex, OnceLock};

use super::signals::uninterrupted;
use crate::backend::live::sys::cancellation::without_cancellation;
use crate::backend::live::sys::common::{TICK, process_id};
use crate::backend::live::sys::{image, memory};

static EXIT_HOOK: OnceLock<fn()> = OnceLock::new();
/// The key whose destructor sees threads end, plus one. It is 0 before `start`, and after exit.
static THREAD_KEY: AtomicUsize = AtomicUsize::new(0);
/// The process that has a ticker. The child of a fork has none until it starts its own.
static TICKING: AtomicU32 = AtomicU32::new(0);

// Destructors with no number run first, and then the others from the highest number. Programs use those from 101.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".fini_array")]
static FIRST_DESTRUCTOR: extern "C" fn() = super::forks::retire;
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".fini_array.00100")]
static LAST_DESTRUCTOR: extern "C" fn() = end;

pub fn start() {
    // A linker takes from an archive only what is referred to.
    #[cfg(target_os = "linux")]
    core::hint::black_box([&FIRST_DESTRUCTOR, &LAST_DESTRUCTOR]);
    let mut key = 0;
    // SAFETY: `atexit` only stores the pointer, and `key` is a valid place for the result.
    unsafe {
        #[cfg(not(target_os = "linux"))]
        libc::atexit(end);
        if libc::pthread_key_create(&raw mut key, Some(end_thread)) == 0 {
            THREAD_KEY.store(key as usize + 1, Release);
        }
    }
}

/// # Safety
///
/// `hook` must be null, or a value of our key.
unsafe extern "C" fn end_thread(hook: *mut c_void) {
    // SAFETY: only `at_thread_end` sets the key, always to a `fn()`.
    if let Some(hook) = unsafe { mem::transmute::<*mut c_void, Option<fn()>>(hook) } {
        hook();
    }
}

extern "C" fn end() {
    if let Some(hook) = EXIT_HOOK.get() {
        without_cancellation(*hook);
    }
    if let Some(key) = THREAD_KEY.swap(0, AcqRel).checked_sub(1) {
        // SAFETY: the key is ours, and is not handed out again.
        unsafe {
            // A plugin that is being unloaded will not see this thread end, so it frees the thread's tables now.
            if !image::is_the_executable() {
                end_thread(libc::pthread_getspecific(key as libc::pthread_key_t));
            }
            libc::pthread_key_delete(key as libc::pthread_key_t);
        }
    }
}

/// Runs `hook` at exit, or when this library is unloaded. That is as late as the system allows, since the program's own
/// exit hooks may still count. There is room for one.
pub fn at_exit(hook: fn()) {
    let _ = EXIT_HOOK.set(hook);
}

/// Runs `hook` when this thread ends.
///
/// A key's destructor, unlike a thread-local's, can be set from inside an allocator or from another destructor, and
/// does not stop a library from being unloaded.
pub fn at_thread_end(hook: fn()) {
    if let Some(key) = THREAD_KEY.load(Acquire).checked_sub(1) {
        // SAFETY: the key is ours, and its destructor expects a `fn()`.
        unsafe { libc::pthread_setspecific(key as libc::pthread_key_t, hook as *const c_void) };
    }
}

/// A thread that calls a function at each tick.
pub struct Ticker {
    /// A `pthread_t`, which is a pointer on some systems.
    thread: usize,
    alarm: &'static Alarm,
}

/// Each ticker leaks its own, since a fork may catch one in use.
struct Alarm {
    tick: fn(),
    is_stopping: Mutex<bool>,
    stop: Condvar,
}

impl Ticker {
    /// It takes none of the program's signals, and starts without the global allocator, which may be the caller.
    pub fn start(tick: fn()) -> Option<Self> {
        /// What `std` gives a thread. Some C libraries give far less.
        const STACK_BYTES: usize = 2 << 20;
        extern "C" fn run(alarm: *mut c_void) -> *mut c_void {
            // SAFETY: `start` passes an alarm that is never freed.
            let Alarm { tick, is_stopping, stop } = unsafe { &*alarm.cast() };
            let wait = || stop.wait_timeout_while(is_stopping.lock().ok()?, TICK, |is_stopping| !*is_stopping).ok();
            while wait().map(|(is_stopping, _)| *is_stopping) == Some(false) && !is_alone() {
                let _ = std::panic::catch_unwind(tick);
            }
            ptr::null_mut()
        }
        let alarm = memory::map(0, |_| Alarm { tick, is_stopping: Mutex::new(false), stop: Condvar::new() })?;
        // SAFETY: both are plain data, which the calls initialize before use.
        let thread = uninterrupted(|| unsafe {
            let (mut thread, mut attributes) = mem::zeroed();
            libc::pthread_attr_init(&raw mut attributes);
            libc::pthread_attr_setstacksize(&raw mut attributes, STACK_BYTES);
            let error = libc::pthread_create(&raw mut thread, &raw const attributes, run, ptr::from_ref(alarm) as _);
            libc::pthread_attr_destroy(&raw mut attributes);
            (error == 0).then_some(thread as usize)
        })?;
        TICKING.store(process_id(), Release);
        Some(Self { thread, alarm })
    }

    /// False in the child of a fork.
    pub fn is_running(&self) -> bool {
        has_ticker()
    }

    /// Waits for a tick that has begun.
    pub fn stop(self) {
        if has_ticker() {
            let _ = self.alarm.is_stopping.lock().map(|mut is_stopping| *is_stopping = true);
            self.alarm.stop.notify_one();
            // SAFETY: it is this process's, and has been neither joined nor detached.
            unsafe { libc::pthread_join(self.thread as libc::pthread_t, ptr::null_mut()) };
        }
    }
}

/// Whether the ticker is the last thread. A process ends when its last thread does, and the ticker must not keep it
/// alive.
fn is_alone() -> bool {
    // Linux still counts the main thread after it has ended, but `/proc/self/exe` is then gone.
    let is_first_gone = || fs::metadata("/proc/self/exe").is_err_and(|error| error.kind() == ErrorKind::NotFound);
    threads() == Some(2) && is_first_gone()
}

/// On Linux, without opening a file, which would take a descriptor's number from the program.
fn threads() -> Option<u64> {
    fs::metadata("/proc/self/task").ok().filter(|_| cfg!(target_os = "linux"))?.nlink().checked_sub(2)
}

pub fn has_ticker() -> bool {
    TICKING.load(Acquire) == process_id()
}
