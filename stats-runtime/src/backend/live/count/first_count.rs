//! Tells when the child of a fork first counts. One that only starts another program never does.

use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;
use std::sync::OnceLock;

static IS_AWAITED: AtomicBool = AtomicBool::new(false);
static LISTENER: OnceLock<fn()> = OnceLock::new();

/// `listener` may be called from inside an allocator or a signal handler. It is the same in every call.
pub fn set_callback(listener: fn()) {
    let _ = LISTENER.set(listener);
    IS_AWAITED.store(true, Relaxed);
}

#[inline]
pub fn is_awaited() -> bool {
    IS_AWAITED.load(Relaxed)
}

/// Calls the listener, if one is waiting. Only cold paths call this: a fork leaves every slot untouched, so the child's
/// first count takes a cold path.
#[inline]
pub fn note() {
    if is_awaited() && IS_AWAITED.swap(false, Relaxed) {
        if let Some(listener) = LISTENER.get() {
            listener();
        }
    }
}
