//! Holds a process that a signal is about to end, until its report is written.
//!
//! A handler can neither lock nor allocate. So it stops its thread, waits for the ticker to write the report, and then
//! lets the signal end the process.
//!
//! If the signal has interrupted the holder of one of our locks, the ticker could not write. The handler then returns,
//! and the ticker sends the signal again a moment later. The handler cannot see the allocator's locks, so it also gives
//! up when the report makes no progress.

use core::ffi::c_int;
use core::sync::atomic::AtomicU32;
use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::time::Duration;
use std::sync::OnceLock;

use super::hooks::has_ticker;
use super::signals::{action_of, die_of, send_to_process, set_action};
use super::{keeping_errno, nanoseconds};
use crate::backend::live::atomic::AtomicU64;
use crate::backend::live::sys::common::process_id;
use crate::backend::live::sys::lock::HELD;

/// Those that end a run which someone may want to read: Ctrl-C, a time limit, or an abort.
const SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGXCPU, libc::SIGABRT];
const PATIENCE: Duration = Duration::from_secs(1);

// Each of these three holds the id of the process in which it happened, so the child of a fork starts afresh.
/// The high half is that id, and the low half the first signal that came.
static SIGNALLED: AtomicU64 = AtomicU64::new(0);
/// Some thread is stopped in the handler, and so will end the process whatever happens to the ticker.
static STOPPED: AtomicU32 = AtomicU32::new(0);
static WRITTEN: AtomicU32 = AtomicU32::new(0);

static PROGRESS: AtomicU32 = AtomicU32::new(0);
static IS_BUSY: OnceLock<fn() -> bool> = OnceLock::new();

/// Installs the handler, but only for signals that would end the process. None would end process 1, as in a container.
///
/// `is_busy` says whether a report would have to wait for the calling thread. Returns whether the system has signals.
pub fn take(is_busy: fn() -> bool) -> bool {
    let _ = IS_BUSY.set(is_busy);
    let is_fatal = |signal: &c_int| action_of(*signal) == libc::SIG_DFL && process_id() != 1;
    for signal in SIGNALS.into_iter().filter(is_fatal) {
        set_action(signal, handler());
    }
    true
}

/// Removes the handler, at exit or when the library is unloaded. A signal that came just before still ends the process.
pub fn give_back() {
    if IS_BUSY.get().is_some() {
        let ours = SIGNALS.into_iter().filter(|signal| action_of(*signal) == handler());
        for signal in ours {
            set_action(signal, libc::SIG_DFL);
        }
        if let Some(signal) = first_signal() {
            die_of(signal);
        }
    }
}

/// Called by the ticker. If a signal has come, calls `write` and ends the process.
pub fn serve(write: impl FnOnce()) {
    if let Some(signal) = first_signal() {
        if wait_for(&STOPPED, || send_to_process(signal)) {
            write();
            WRITTEN.store(process_id(), SeqCst);
            // A core dump should show the thread that had the signal.
            std::thread::sleep(PATIENCE);
        }
        die_of(signal);
    }
}

/// Tells a waiting handler that the report is not stuck.
#[inline]
pub fn note_progress() {
    PROGRESS.store(PROGRESS.load(Relaxed).wrapping_add(1), Relaxed);
}

fn handler() -> libc::sighandler_t {
    handle as extern "C" fn(c_int) as libc::sighandler_t
}

extern "C" fn handle(signal: c_int) {
    keeping_errno(|| {
        // A handler that the program installed after ours may pass the signal on, as tokio's does. It is theirs.
        if action_of(signal) != handler() {
            return;
        }
        if !has_ticker() {
            return die_of(signal);
        }
        let signal = first_signal().unwrap_or(signal);
        SIGNALLED.store(u64::from(process_id()) << 32 | signal as u64, SeqCst);
        if HELD.get() == 0 && !IS_BUSY.get().is_some_and(|is_busy| is_busy()) {
            STOPPED.store(process_id(), SeqCst);
            wait_for(&WRITTEN, || {});
            die_of(signal);
        }
    });
}

fn first_signal() -> Option<c_int> {
    let signalled = SIGNALLED.load(SeqCst);
    (signalled != 0 && signalled >> 32 == u64::from(process_id())).then_some(signalled as c_int)
}

/// False if the report has made no progress for too long.
fn wait_for(event: &AtomicU32, meanwhile: impl Fn()) -> bool {
    let mut progress = PROGRESS.load(Relaxed);
    let mut since_ns = nanoseconds();
    while event.load(SeqCst) != process_id() {
        if progress != PROGRESS.load(Relaxed) {
            progress = PROGRESS.load(Relaxed);
            since_ns = nanoseconds();
        } else if Duration::from_nanos(nanoseconds() - since_ns) > PATIENCE {
            return false;
        }
        meanwhile();
        std::thread::sleep(Duration::from_micros(200));
    }
    true
}
