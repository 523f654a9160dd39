//! Thousands of run-time keys. A thread maps memory for the later ones when it first counts them.

use stats_runtime::{Keyed, statistic};

use crate::interposed::SIGNAL_IN_NEXT_MADVISE;

#[statistic(group = "many")]
static KEYS: Keyed<str>;

/// Asks once for each key from `k0` on.
pub fn count(keys: i32) {
    for number in 0..keys {
        let _ = KEYS.allow(&format!("k{number}"));
    }
}

/// A new thread counts `k2000`. While it maps memory for that, a handler counts `k2001`, which needs the same memory.
pub fn interrupt_mapping() {
    extern "C" fn handle(_: libc::c_int) {
        KEYS.inc("k2001");
    }
    unsafe { libc::signal(libc::SIGUSR1, handle as *const () as _) };
    let work = || {
        KEYS.inc("k0");
        SIGNAL_IN_NEXT_MADVISE.set(Some(libc::SIGUSR1));
        KEYS.inc("k2000");
    };
    std::thread::spawn(work).join().unwrap();
}

/// Counts `k2000` in a new thread that can map nothing for it.
pub fn count_without_pages(times: i32) {
    let work = move || {
        KEYS.inc("k0");
        crate::memory::limit(0);
        for _ in 0..times {
            KEYS.inc("k2000");
        }
        crate::memory::lift_limit();
    };
    std::thread::spawn(work).join().unwrap();
}
