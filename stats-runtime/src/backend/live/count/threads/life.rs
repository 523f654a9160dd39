//! What the engine needs done when the process starts, when a thread first counts and ends, and at a fork.

use core::cell::Cell;
use core::mem::ManuallyDrop;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicUsize};

use super::activity::{Activity, Interruptions, Spans};
use super::case::LiveCase;
use super::engine::{Local, Muting, Paused, Target};
use super::host::AtomicU64;
use super::mark;
use super::statics::{ENGINE, with_local};
use crate::backend::live::count::registry;
use crate::backend::live::sys;

std::thread_local! {
    static ACROSS_FORK: ManuallyDrop<Cell<Option<Paused<'static>>>> = const { ManuallyDrop::new(Cell::new(None)) };
    /// While this thread is forking, the id of the parent.
    static PARENT: Cell<Option<u32>> = const { Cell::new(None) };
}

/// Gives `access` this thread's spans, whether its updates count, and its case. `None` if there is no memory, or in a
/// signal handler that has interrupted another call of this.
#[inline(always)]
pub fn with_spans<T>(access: impl FnOnce(&mut Spans, bool, Option<&'static LiveCase>) -> T) -> Option<T> {
    with_local(|local| {
        provide_store(local);
        let activity = local.attachment()?;
        local.busy(|| activity.with_spans(|spans| access(spans, local.counts(), activity.case.get())))
    })
}

/// Gives `access` this thread's interruptions, and whether its updates count. No handler runs meanwhile.
#[cold]
pub fn with_interruptions(access: &mut dyn FnMut(&mut Interruptions, bool)) {
    with_local(|local| {
        if let Some(activity) = local.attachment() {
            sys::uninterrupted(|| activity.with_interruptions(&mut |it| access(it, local.counts())));
        }
    });
}

/// Whether this thread's interruptions have calls that have ended.
#[inline(always)]
pub fn was_interrupted() -> bool {
    with_local(|local| local.attachment().is_some_and(Activity::was_interrupted))
}

/// Gives this thread its store, unless it has one or has ended.
#[inline]
pub(super) fn provide_store(local: &Local) {
    #[cold]
    fn find(local: &Local) {
        // Signals are blocked, since a handler that counted meanwhile would map a second store.
        sys::keeping_errno(|| {
            sys::uninterrupted(|| {
                start();
                sys::at_thread_end(end_thread);
                if local.lacks_store() {
                    local.window.expose();
                    local.find_store(&ENGINE, sys::thread_name());
                    publish_case(local);
                }
            });
        });
    }
    if local.lacks_store() {
        find(local);
    }
}

/// Copies the thread's case to its `Activity`, where a report from another thread can see it.
#[inline]
pub(super) fn publish_case(local: &Local) {
    // Work that counts nowhere is still a part of the case around it.
    let case = local.with_target(|target| (!matches!(target, Target::Nowhere)).then(|| target.case()));
    if let Some((activity, case)) = local.attachment().zip(case) {
        activity.case.set(case);
    }
}

fn end_thread() {
    // Signals are blocked, since a handler that counted meanwhile would find no table, and the thread list locked.
    if let Some(threads) = ENGINE.lock() {
        sys::uninterrupted(|| with_local(|local| local.end(&ENGINE, threads, sys::thread_name())));
    }
}

/// The thread on which the library started. In a program that is the main thread, which is in no pool.
static FIRST_THREAD: AtomicUsize = AtomicUsize::new(0);

pub(super) fn is_first_thread() -> bool {
    FIRST_THREAD.load(Relaxed) == sys::thread_name()
}

/// Starts the engine. A count that comes before any constructor of ours calls this too, perhaps inside `malloc`.
pub fn start() {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if sys::is_first_time(&HAS_STARTED) {
        FIRST_THREAD.store(sys::thread_name(), Relaxed);
        sys::start();
        mark::find_offset();
        sys::at_fork(before_fork, after_fork, in_child);
    }
}

/// Sends each rewrite through a call from now on, as a bisection needs.
pub fn open_rewrites_by_call() {
    start();
    mark::forget_offset();
}

static FORKED_AT_NS: AtomicU64 = AtomicU64::new(0);

/// When this process was forked, or 0. The time before that is its parent's.
pub fn forked_at_ns() -> u64 {
    FORKED_AT_NS.load(Relaxed)
}

fn before_fork() {
    ACROSS_FORK.with(|held| held.set(with_local(|local| local.pause(&ENGINE))));
    PARENT.set(Some(sys::process_id()));
    replace_muting(Muting::None, Muting::Forking);
}

fn after_fork() {
    replace_muting(Muting::Forking, Muting::None);
    PARENT.set(None);
    ACROSS_FORK.with(|held| held.take());
}

#[inline(never)]
fn replace_muting(old: Muting, new: Muting) {
    with_local(|local| (local.muting() == old).then(|| local.mute(new)));
}

/// Call this before an update. A fork hook that is older than ours runs first in the child, and what it counts must not
/// be cleared with the parent's counts.
#[inline]
pub(super) fn catch_up_with_fork() {
    if PARENT.get().is_some_and(|parent| parent != sys::process_id()) {
        in_child();
    }
}

/// The parent reports what was counted before the fork, so the child must not.
fn in_child() {
    if PARENT.get().is_none() {
        return;
    }
    after_fork();
    with_local(|local| local.restart_alone(&ENGINE));
    FORKED_AT_NS.store(sys::nanoseconds(), Relaxed);
    let restart = |spans: &mut Spans| spans.open.iter_mut().for_each(|span| span.restart(forked_at_ns()));
    with_local(|local| local.busy(|| local.attachment()?.with_spans(restart)));
    with_interruptions(&mut |interruptions, _| interruptions.ended.clear());
    for site in registry::sites() {
        site.level.clear();
    }
}
