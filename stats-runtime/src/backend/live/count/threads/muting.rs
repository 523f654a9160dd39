//! Keeps the library's own work out of the program's statistics.

use core::cell::Cell;
use core::marker::PhantomData;
use core::sync::atomic::AtomicBool;
use core::sync::atomic::Ordering::Relaxed;

use super::engine::Muting;
use super::statics::with_local;
use crate::backend::live::sys;

// On a muted thread, an allocator that the library calls must not count, but a signal handler must. The system blocks a
// signal while its handler runs, so a change in the thread's signal mask tells the two apart.
std::thread_local! {
    /// The signals that were blocked when this thread was muted.
    static BLOCKED: Cell<Option<u64>> = const { Cell::new(None) };
}
/// Whether any muted thread has made an update. Reading the signal mask is a system call, so until then a thread that
/// had no signal blocked does not read it again. Any other mask may be the very one that a later handler has.
static HAS_MET_AN_UPDATE: AtomicBool = AtomicBool::new(false);

/// While this guard lives, nothing that the thread does is counted. So an allocator's counts do not depend on which
/// reports were asked for.
pub struct Muted {
    before: Muting,
    /// What `BLOCKED` was for the guard around this one.
    outer: Option<u64>,
    this_thread: PhantomData<*const ()>,
}

impl Muted {
    #[inline]
    pub fn new() -> Self {
        Self::set(Muting::All)
    }

    /// For allocating what the program will own, such as a snapshot. A gauge of live bytes will fall when the program
    /// frees it, so the gauge must rise now.
    pub fn except_gauges() -> Self {
        Self::set(if is_muted() { Muting::All } else { Muting::ExceptGauges })
    }

    /// For the program's own code, called from within the library's work.
    pub fn lifted() -> Self {
        Self::set(Muting::None)
    }

    #[inline(never)]
    fn set(muting: Muting) -> Self {
        let outer = BLOCKED.get();
        if muting != Muting::None && (outer != Some(0) || HAS_MET_AN_UPDATE.load(Relaxed)) {
            BLOCKED.set(Some(sys::blocked_signals()));
        }
        Self { before: with_local(|local| local.mute(muting)), outer, this_thread: PhantomData }
    }
}

impl Drop for Muted {
    #[inline(never)]
    fn drop(&mut self) {
        with_local(|local| local.mute(self.before));
        BLOCKED.set(self.outer.or(BLOCKED.get()));
    }
}

/// Whether even gauges and the trace should ignore the caller.
#[inline(never)]
pub fn is_muted() -> bool {
    is_in_own_work() && !is_in_a_handler()
}

/// As [`is_muted`], without the system call, for a caller that cannot be a signal handler.
#[inline(never)]
pub fn is_in_own_work() -> bool {
    with_local(|local| local.muting() == Muting::All)
}

/// Whether an update on a muted thread comes from a signal handler.
#[cold]
pub(super) fn is_in_a_handler() -> bool {
    if !HAS_MET_AN_UPDATE.load(Relaxed) {
        HAS_MET_AN_UPDATE.store(true, Relaxed);
    }
    BLOCKED.get() != Some(sys::blocked_signals())
}
