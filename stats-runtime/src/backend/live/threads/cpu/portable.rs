//! For any target. A coroutine that changes threads may go on counting in the table of its last.

use core::cell::Cell;

use super::NO_TABLE;
use crate::backend::live::atomic::AtomicU64;

std::thread_local! {
    static WINDOW: Cell<*const AtomicU64> = const { Cell::new((&raw const NO_TABLE).cast()) };
}

#[inline]
pub fn window() -> *const AtomicU64 {
    WINDOW.get()
}

#[inline]
pub fn set_window(values: *const AtomicU64) {
    WINDOW.set(values);
}

/// Calls a cold function of a site, a word and a value.
macro_rules! call_cold {
    ($function:ident, $site:expr, $word:expr, $value:expr) => {
        $function($site, $word, $value)
    };
}
