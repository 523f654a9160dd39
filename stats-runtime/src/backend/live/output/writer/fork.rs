//! Keeps the writer sound across a fork.
//!
//! The forking thread holds the writer's and the trace's locks during the fork, so that the child does not inherit
//! them from a thread that does not exist in the child. The child then discards what the parent had buffered.

use alloc::boxed::Box;
use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::sync::atomic::AtomicBool;

use super::state::{WRITER, Writer};
use super::trace;
use crate::backend::live::count::{Muted, first_count};
use crate::backend::live::sys::{self, LockGuard, is_first_time};

/// Keeps a guard from the hook before a fork until the hook after it.
type AcrossFork<T> = ManuallyDrop<Cell<Option<T>>>;

std::thread_local! {
    static HELD_WRITER: AcrossFork<LockGuard<'static, Writer>> = const { ManuallyDrop::new(Cell::new(None)) };
    static HELD_TRACE: AcrossFork<trace::Held> = const { ManuallyDrop::new(Cell::new(None)) };
}

pub fn install_hooks() {
    sys::at_fork(hold_both, release_both, in_child);
}

/// Makes sure that a fork takes the writer's lock before the allocator's. Call it before allocating under that lock.
///
/// An allocator has a fork hook too, which takes its own lock. If that ran first, our hook could wait for ever for a
/// thread that holds the writer's lock and is waiting to allocate. The newest hook runs first, so this adds one that is
/// newer than the allocator's.
pub fn install_late_hooks() {
    static IS_INSTALLED: AtomicBool = AtomicBool::new(false);
    if is_first_time(&IS_INSTALLED) {
        // An allocator may install its hook only at its first call.
        drop(core::hint::black_box(Box::new(0_u8)));
        sys::at_fork(hold_writer, release_both, release_both);
    }
}

fn hold_writer() {
    HELD_WRITER.with(|held| held.set(held.take().or_else(|| WRITER.lock())));
}

fn hold_both() {
    hold_writer();
    HELD_TRACE.with(|held| held.set(trace::hold()));
}

fn release_both() {
    drop(HELD_TRACE.with(|held| held.take()));
    drop(HELD_WRITER.with(|held| held.take()));
}

fn in_child() {
    if let Some(held) = HELD_TRACE.with(|held| held.take()) {
        trace::restart(held);
    }
    if let Some(mut writer) = HELD_WRITER.with(|held| held.take()) {
        writer.router.stream.discard();
    }
    first_count::set_callback(start_child);
}

/// Gives the child its marker and its background thread, at its first count.
///
/// It must not wait for the lock. The count may come from an allocator, which the lock's holder may be waiting for. So
/// if the lock is taken, it tries again at a later count.
fn start_child() {
    let _muted = Muted::new();
    match WRITER.try_lock() {
        Some(mut writer) => sys::keeping_errno(|| {
            writer.reporter.mark();
            writer.background.start();
        }),
        None => first_count::set_callback(start_child),
    }
}
