//! The engine of this process, and each thread's side of it.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

use super::engine::{Engine, Local, Numbering, SpinLock, Sums, ThreadList, Totals};
use super::host::{AtomicU64, Window};
use crate::backend::live::sys::{Lock, Rank};

// This is spelled out because the engine's types cannot have `const` constructors: loom's atomics have none.
pub static ENGINE: Engine = Engine {
    numbering: Numbering(AtomicU64::new(0)),
    threads: Lock::new(Rank::Threads, ThreadList::new()),
    newcomers: AtomicPtr::new(core::ptr::null_mut()),
    totals: Totals {
        sums: SpinLock { is_locked: AtomicBool::new(false), value: UnsafeCell::new(Sums::new()) },
        round: AtomicU32::new(1),
    },
};

// Functions that use this are never inlined into the program. The compiler would keep its address in a register, which
// goes stale when a coroutine moves to another thread.
std::thread_local! {
    static LOCAL: Local = const { Local::new(Window::new()) };
}

/// As `LOCAL.with`, which the compiler does not inline once `work` is large.
#[inline(always)]
pub fn with_local<T>(work: impl FnOnce(&Local) -> T) -> T {
    // SAFETY: `Local` has no destructor, so it lasts as long as this thread. The reference cannot outlive `work`.
    work(unsafe { &*LOCAL.with(core::ptr::from_ref) })
}

/// Whether a reader would have to wait for this thread.
pub fn is_busy() -> bool {
    with_local(Local::is_busy)
}

/// How often the totals have started again, counting from 1.
#[inline]
pub fn round() -> u32 {
    ENGINE.totals.round()
}
