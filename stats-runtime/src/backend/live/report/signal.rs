//! Holds a dying process until its report is written.
//!
//! The handler stops its thread, waits for the background thread to write, and then lets the signal take its course.
//! If it has interrupted one of our own locks, which the writer needs, it returns instead, and the writer sends the
//! signal again a moment later. It cannot see the allocator's locks, so it gives up when the report makes no progress.

use core::ffi::c_int;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicBool, AtomicI32};
use core::time::Duration;
use std::sync::OnceLock;

use super::reporter::PROGRESS;
use crate::backend::live::counting;
use crate::backend::live::sys::{self, fatal};

const PATIENCE_NS: u64 = 1_000_000_000;

/// The first that came, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);
/// Some thread is stopped in the handler, and so will end the process whatever happens to the writer.
static IS_HELD: AtomicBool = AtomicBool::new(false);
static IS_WRITTEN: AtomicBool = AtomicBool::new(false);
static HAS_WRITER: OnceLock<fn() -> bool> = OnceLock::new();

pub fn take(has_writer: fn() -> bool) {
    let _ = HAS_WRITER.set(has_writer);
    fatal::take(handle);
}

/// A signal that came just before exit still ends the process.
pub fn give_back() {
    if let Some(has_writer) = HAS_WRITER.get() {
        fatal::give_back(handle);
        if SIGNAL.load(SeqCst) != 0 && has_writer() {
            fatal::die_of(SIGNAL.load(SeqCst));
        }
    }
}

/// The child of a fork was not sent its parent's signal.
pub fn forget() {
    SIGNAL.store(0, SeqCst);
    IS_HELD.store(false, SeqCst);
    IS_WRITTEN.store(false, SeqCst);
}

extern "C" fn handle(signal: c_int) {
    sys::keeping_errno(|| {
        // A handler that the program installed after ours may pass the signal on, as tokio's does. It is theirs.
        if !fatal::is_handled_by(signal, handle) {
            return;
        }
        if !HAS_WRITER.get().is_some_and(|has_writer| has_writer()) {
            return fatal::die_of(signal);
        }
        let first = SIGNAL.compare_exchange(0, signal, SeqCst, SeqCst).err().unwrap_or(signal);
        if !sys::holds_a_lock() && !counting::is_busy() {
            IS_HELD.store(true, SeqCst);
            wait_for(&IS_WRITTEN, || {});
            fatal::die_of(first);
        }
    });
}

/// The writer's side. It returns only if no signal has come.
pub fn serve(write: impl FnOnce()) {
    let signal = SIGNAL.load(SeqCst);
    if signal != 0 {
        if wait_for(&IS_HELD, || fatal::send_again(signal)) {
            write();
            IS_WRITTEN.store(true, SeqCst);
            // A core dump should show the thread that had the signal.
            std::thread::sleep(Duration::from_nanos(PATIENCE_NS));
        }
        fatal::die_of(signal);
    }
}

/// False if the report has made no progress for too long.
fn wait_for(flag: &AtomicBool, meanwhile: impl Fn()) -> bool {
    let mut progress = (PROGRESS.load(SeqCst), sys::nanoseconds());
    while !flag.load(SeqCst) {
        if progress.0 != PROGRESS.load(SeqCst) {
            progress = (PROGRESS.load(SeqCst), sys::nanoseconds());
        } else if sys::nanoseconds() - progress.1 > PATIENCE_NS {
            return false;
        }
        meanwhile();
        std::thread::sleep(Duration::from_micros(200));
    }
    true
}
