//! Before every constructor of the library's, and after `main`.

use std::ffi::CStr;

use crate::stats::{count, remark};

#[used]
#[unsafe(link_section = ".init_array.00200")]
static CONSTRUCTOR: extern "C" fn() = construct;

#[used]
#[unsafe(link_section = ".fini_array")]
static DESTRUCTOR: extern "C" fn() = destruct;

extern "C" fn construct() {
    crate::start_watchdog();
    // A shell makes its background jobs ignore it.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
    crate::allocator::set_up(is_set(c"COUNT_ALLOCATIONS"));
    if is_set(c"COUNT_IN_EARLY_EXIT_HOOK") {
        count_at_exit();
    }
    if is_set(c"COUNT_IN_EARLY_FORK_HOOKS") {
        extern "C" fn hook() {
            count();
        }
        unsafe { libc::pthread_atfork(Some(hook), Some(hook), Some(hook)) };
    }
    if is_set(c"COUNT_BEFORE_MAIN") {
        count();
        remark();
        println!("{} {:?}", stats_runtime::is_active(), stats_runtime::snapshot().get("main.COUNTER"));
    }
}

extern "C" fn destruct() {
    if is_set(c"COUNT_IN_DESTRUCTOR") {
        count();
        remark();
    }
}

pub fn count_at_exit() {
    extern "C" fn hook() {
        count();
        remark();
    }
    unsafe { libc::atexit(hook) };
}

fn is_set(variable: &CStr) -> bool {
    !unsafe { libc::getenv(variable.as_ptr()) }.is_null()
}
