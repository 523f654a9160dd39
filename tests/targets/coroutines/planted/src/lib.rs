//! A counter that is an inlined `thread_local!`. It has a crate of its own, as the runtime does, since a compiler
//! reaches another crate's thread-locals in a different way.

use std::cell::Cell;

thread_local! {
    static COUNT: Cell<u64> = const { Cell::new(0) };
}

#[inline(always)]
pub fn inc() {
    COUNT.set(COUNT.get() + 1);
}

/// What this thread has counted.
pub fn get() -> u64 {
    COUNT.get()
}
