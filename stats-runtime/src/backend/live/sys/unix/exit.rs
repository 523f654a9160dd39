//! Hooks that run at normal exit, or when this library is unloaded: the newest first.

use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

static IS_ENDING: AtomicBool = AtomicBool::new(false);

/// Whether this library may be unloading. The C library has then dropped its hooks, and would call a new one after
/// its code is gone.
pub fn is_ending() -> bool {
    // With no number, it runs before the destructor that drops the hooks.
    #[cfg(target_os = "linux")]
    {
        extern "C" fn note() {
            IS_ENDING.store(true, Relaxed);
        }
        #[used]
        #[unsafe(link_section = ".fini_array")]
        static NOTE: extern "C" fn() = note;
        core::hint::black_box(&NOTE);
    }
    IS_ENDING.load(Relaxed)
}

/// Runs `hook` as late as the system allows, since the program's own exit hooks may still count.
pub fn at_exit(hook: extern "C" fn()) {
    #[cfg(target_os = "linux")]
    if destructor::add(hook) {
        return;
    }
    // SAFETY: it only stores the pointer.
    unsafe { libc::atexit(hook) };
}

/// One destructor, which runs after every `atexit` hook and after the program's own destructors.
#[cfg(target_os = "linux")]
mod destructor {
    use core::ptr;
    use core::sync::atomic::AtomicPtr;
    use core::sync::atomic::Ordering::{AcqRel, Relaxed};

    // The lowest number runs last, and programs use those from 101.
    #[used]
    #[unsafe(link_section = ".fini_array.00100")]
    static DESTRUCTOR: extern "C" fn() = run;

    /// Each is null, a hook, or `SPENT`.
    static HOOKS: [AtomicPtr<()>; 4] = [const { AtomicPtr::new(ptr::null_mut()) }; 4];
    const SPENT: *mut () = ptr::dangling_mut();

    /// False if it is too late, or there is no room.
    pub fn add(hook: extern "C" fn()) -> bool {
        // A linker takes from an archive only what is referred to.
        core::hint::black_box(&DESTRUCTOR);
        HOOKS.iter().any(|place| place.compare_exchange(ptr::null_mut(), hook as *mut (), AcqRel, Relaxed).is_ok())
    }

    extern "C" fn run() {
        let hooks = HOOKS.iter().rev().map(|place| place.swap(SPENT, AcqRel));
        for hook in hooks.filter(|hook| !hook.is_null() && *hook != SPENT) {
            // SAFETY: `add` made it from such a function.
            unsafe { core::mem::transmute::<*mut (), extern "C" fn()>(hook)() };
        }
    }
}
