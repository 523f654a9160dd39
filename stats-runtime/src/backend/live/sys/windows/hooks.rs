//! The end of a thread, and of the process.
//!
//! When `main` returns, the C runtime runs its `atexit` list while the other threads still live. `process::exit` skips
//! that list: it stops the other threads wherever they are, and then the loader calls each module's TLS callbacks. So
//! the exit hooks run from whichever comes first.

use core::cell::Cell;
use core::ffi::{c_int, c_void};
use core::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use core::sync::atomic::{AtomicBool, AtomicPtr};
use core::{mem, ptr};

const DLL_PROCESS_DETACH: u32 = 0;
const DLL_THREAD_DETACH: u32 = 3;

unsafe extern "C" {
    fn atexit(hook: extern "C" fn()) -> c_int;
    /// The module's TLS directory, through which the loader finds the callbacks.
    static _tls_used: u8;
}

type Callback = extern "system" fn(module: *mut c_void, reason: u32, reserved: *mut c_void);

// The linker sorts callbacks by section name. `std` runs the destructors of thread-locals from `.CRT$XLB`.
#[used]
#[unsafe(link_section = ".CRT$XLAB")]
static BEFORE_DESTRUCTORS: Callback = before_destructors;
#[used]
#[unsafe(link_section = ".CRT$XLY")]
static AFTER_DESTRUCTORS: Callback = after_destructors;

/// Each is null or an `extern "C" fn()`. The report takes one, and the remarks another.
static EXIT_HOOKS: [AtomicPtr<()>; 4] = [const { AtomicPtr::new(ptr::null_mut()) }; 4];
static DETACHING: AtomicBool = AtomicBool::new(false);

std::thread_local! {
    static THREAD_HOOK: Cell<Option<fn()>> = const { Cell::new(None) };
}

/// Runs `hook` at exit, or when this library is unloaded.
pub fn at_exit(hook: extern "C" fn()) {
    keep_callbacks();
    if EXIT_HOOKS.iter().any(|place| place.compare_exchange(ptr::null_mut(), hook as *mut (), AcqRel, Acquire).is_ok())
    {
        // SAFETY: it only stores the pointer.
        unsafe { atexit(run_exit_hooks) };
    }
}

/// Runs `hook` when this thread ends. Unlike a thread-local's destructor, it can be set from inside an allocator.
pub fn at_thread_end(hook: fn()) {
    keep_callbacks();
    THREAD_HOOK.set(Some(hook));
}

/// Whether no other thread will run this library's code again. A lock that one of them holds stays locked.
pub fn is_last_thread() -> bool {
    DETACHING.load(Relaxed)
}

/// Nothing else refers to these, so a linker might leave them out.
fn keep_callbacks() {
    // SAFETY: all three are initialized, and never written.
    unsafe {
        (&raw const _tls_used).read_volatile();
        (&raw const BEFORE_DESTRUCTORS).read_volatile();
        (&raw const AFTER_DESTRUCTORS).read_volatile();
    }
}

extern "system" fn before_destructors(_: *mut c_void, reason: u32, _: *mut c_void) {
    match reason {
        DLL_PROCESS_DETACH => DETACHING.store(true, Relaxed),
        // Now, since on the GNU targets `std` frees even the thread-locals that have no destructor.
        DLL_THREAD_DETACH => THREAD_HOOK.take().into_iter().for_each(|hook| hook()),
        _ => {}
    }
}

extern "system" fn after_destructors(_: *mut c_void, reason: u32, _: *mut c_void) {
    if reason == DLL_PROCESS_DETACH {
        run_exit_hooks();
    }
}

/// Newest first, and each once.
extern "C" fn run_exit_hooks() {
    for place in EXIT_HOOKS.iter().rev() {
        // SAFETY: only `at_exit` fills a place, always with such a function.
        let hook = unsafe { mem::transmute::<*mut (), Option<extern "C" fn()>>(place.swap(ptr::null_mut(), AcqRel)) };
        if let Some(hook) = hook {
            hook();
        }
    }
}
