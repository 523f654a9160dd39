//! How the system calls the library: at exit, at the end of a thread, and at each tick.
//!
//! When `main` returns, the C runtime runs its `atexit` list while the other threads still live. `process::exit` skips
//! that list: it stops the other threads wherever they are, and then the loader calls each module's TLS callbacks. So
//! the exit hook runs from whichever comes first.

use core::cell::Cell;
use core::ffi::{c_int, c_void};
use core::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};

use crate::backend::live::sys::common::{TICK, is_first_time};

const DLL_PROCESS_DETACH: u32 = 0;
const DLL_THREAD_DETACH: u32 = 3;

unsafe extern "C" {
    safe fn atexit(hook: extern "C" fn()) -> c_int;
    /// The module's TLS directory, through which the loader finds the callbacks.
    safe static _tls_used: u8;
}

#[link(name = "ntdll")]
unsafe extern "system" {
    safe fn RtlDllShutdownInProgress() -> u8;
}

#[link(name = "kernel32")]
unsafe extern "system" {
    fn CreateThreadpoolTimer(callback: extern "system" fn(usize, usize, usize), context: usize, pool: usize) -> usize;
    fn SetThreadpoolTimer(timer: usize, due: Option<&i64>, period_ms: u32, slack_ms: u32);
    fn WaitForThreadpoolTimerCallbacks(timer: usize, cancel_pending: i32);
    fn CloseThreadpoolTimer(timer: usize);
}

type Callback = extern "system" fn(module: *mut c_void, reason: u32, reserved: *mut c_void);

// The linker sorts callbacks by section name. `std` runs the destructors of thread-locals from `.CRT$XLB`.
#[used]
#[unsafe(link_section = ".CRT$XLAB")]
static BEFORE_DESTRUCTORS: Callback = before_destructors;
#[used]
#[unsafe(link_section = ".CRT$XLY")]
static AFTER_DESTRUCTORS: Callback = after_destructors;

static EXIT_HOOK: OnceLock<fn()> = OnceLock::new();
/// Its lock is held during a tick, since the pool would start the next one on another thread.
static TICK_HOOK: Mutex<fn()> = Mutex::new(|| {});

std::thread_local! {
    static THREAD_HOOK: Cell<Option<fn()>> = const { Cell::new(None) };
}

/// Runs `hook` at exit, or when this library is unloaded. There is room for one.
pub fn at_exit(hook: fn()) {
    keep_callbacks();
    if EXIT_HOOK.set(hook).is_ok() {
        atexit(end);
    }
}

/// Runs `hook` when this thread ends. Unlike a thread-local's destructor, it can be set from inside an allocator.
pub fn at_thread_end(hook: fn()) {
    keep_callbacks();
    THREAD_HOOK.set(Some(hook));
}

/// Whether the end of the process has stopped all other threads. A lock that one of them holds stays locked.
pub fn is_last_thread() -> bool {
    RtlDllShutdownInProgress() != 0
}

/// Nothing else refers to these, so a linker might leave them out.
fn keep_callbacks() {
    core::hint::black_box((&_tls_used, &BEFORE_DESTRUCTORS, &AFTER_DESTRUCTORS));
}

/// On the GNU targets, `std` frees even the thread-locals that have no destructor, so the hook must come first.
extern "system" fn before_destructors(_: *mut c_void, reason: u32, _: *mut c_void) {
    if reason == DLL_THREAD_DETACH {
        if let Some(hook) = THREAD_HOOK.take() {
            hook();
        }
    }
}

extern "system" fn after_destructors(_: *mut c_void, reason: u32, _: *mut c_void) {
    if reason == DLL_PROCESS_DETACH {
        end();
    }
}

extern "C" fn end() {
    static HAS_ENDED: AtomicBool = AtomicBool::new(false);
    if let Some(hook) = EXIT_HOOK.get().filter(|_| is_first_time(&HAS_ENDED)) {
        hook();
    }
}

/// Calls a function at each tick. It is a timer of the system's pool, since a thread of our own could not end while
/// this library is being unloaded.
pub struct Ticker(usize);

impl Ticker {
    pub fn start(tick: fn()) -> Option<Self> {
        extern "system" fn run(_: usize, _: usize, _: usize) {
            let _ = TICK_HOOK.try_lock().map(|tick| std::panic::catch_unwind(*tick));
        }
        *TICK_HOOK.lock().ok()? = tick;
        // A negative time is from now, in units of 100 ns.
        let due = -(TICK.as_nanos() as i64 / 100);
        // SAFETY: the default pool needs no context, and the timer is valid unless it is 0.
        unsafe {
            let timer = Some(CreateThreadpoolTimer(run, 0, 0)).filter(|timer| *timer != 0)?;
            SetThreadpoolTimer(timer, Some(&due), TICK.as_millis() as u32, 0);
            Some(Self(timer))
        }
    }

    pub fn is_running(&self) -> bool {
        true
    }

    /// Waits for a tick that has begun.
    pub fn stop(self) {
        if !is_last_thread() {
            // SAFETY: the timer is valid, and is not used again.
            unsafe {
                SetThreadpoolTimer(self.0, None, 0, 0);
                WaitForThreadpoolTimerCallbacks(self.0, 1);
                CloseThreadpoolTimer(self.0);
            }
        }
    }
}
