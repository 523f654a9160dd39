//! Counting with `std`: binds the [`engine`] to this process's statics, threads and forks.

mod activity;
mod engine;
mod guards;
mod host;
mod mark;
mod muting;
mod read;
mod stay;
mod update;

use core::cell::{Cell, UnsafeCell};
use core::mem::ManuallyDrop;
use core::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32};

pub use self::activity::{Span, Spans};
pub use self::engine::{Case, Entry, Rule, Slots, Sums};
use self::engine::{Engine, Ledger, Local, Numbering, Paused, SpinLock};
pub use self::guards::StayGuard;
use self::host::Window;
pub use self::host::has_dropped_a_count;
pub use self::mark::{OuterMark, open_rewrites_by_call};
pub use self::muting::{Muted, is_in_own_work, is_muted};
pub use self::read::*;
pub use self::stay::*;
use self::update::with_local;
pub use self::update::{assign_slots, row, try_inc_inline};
use super::atomic::AtomicU64;
use super::registry;
use crate::backend::live::sys::{self, Lock, Rank};

static ENGINE: Engine = Engine {
    numbering: Numbering(AtomicU64::new(0)),
    ledger: Lock::new(Rank::Ledger, Ledger::new()),
    newcomers: AtomicPtr::new(core::ptr::null_mut()),
    totals: SpinLock { is_locked: AtomicBool::new(false), value: UnsafeCell::new(Sums::new()) },
    round: AtomicU32::new(1),
};

// A function that uses these is not inlined into the program, so that it finds its thread even in a coroutine.
std::thread_local! {
    static LOCAL: Local = const { Local::new(Window::new()) };
    static ACROSS_FORK: ManuallyDrop<Cell<Option<Paused<'static>>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __stats_slots {
    ($kind:ty) => {
        $crate::__private::Slots::unassigned()
    };
}

impl Slots {
    pub const fn unassigned() -> Self {
        const { Self { hot: AtomicU64::new(0), first: AtomicU32::new(0) } }
    }
}

/// Whether a reader would have to wait for this thread.
pub fn is_busy() -> bool {
    with_local(Local::is_busy)
}

/// How often the totals have started again, counting from 1.
#[inline]
pub fn round() -> u32 {
    ENGINE.round()
}

/// With this thread's spans, whether its updates count, and its case. `None` without memory, and in a signal handler
/// that has interrupted another use.
#[inline(always)]
pub fn with_spans<T>(access: impl FnOnce(&mut Spans, bool, Option<&'static Case>) -> T) -> Option<T> {
    with_local(|local| {
        provide_tables(local);
        let activity = local.activity()?;
        local.busy(|| activity.with_spans(|spans| access(spans, local.counts(), activity.case.get())))
    })
}

#[inline]
fn provide_tables(local: &Local) {
    #[cold]
    fn find(local: &Local) {
        // A signal handler that counted meanwhile would make a second set.
        sys::keeping_errno(|| {
            sys::uninterrupted(|| {
                start();
                sys::at_thread_end(end_thread);
                if local.lacks_tables() {
                    local.find_tables(&ENGINE, sys::thread_name());
                    stay::publish_case(local);
                }
            });
        });
    }
    if local.lacks_tables() {
        find(local);
    }
}

fn end_thread() {
    // A signal handler that counted meanwhile would find no table, and the ledger locked.
    if let Some(ledger) = ENGINE.lock() {
        sys::uninterrupted(|| with_local(|local| local.end(&ENGINE, ledger, sys::thread_name())));
    }
}

pub fn start() {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if sys::is_first_time(&HAS_STARTED) {
        sys::start();
        mark::find_offset();
        sys::at_fork(before_fork, after_fork, in_child);
    }
}

extern "C" fn before_fork() {
    ACROSS_FORK.with(|held| held.set(with_local(|local| local.pause(&ENGINE))));
}

extern "C" fn after_fork() {
    ACROSS_FORK.with(|held| held.take());
}

/// The parent reports what was counted before the fork, so the child must not.
extern "C" fn in_child() {
    after_fork();
    with_local(|local| local.restart_alone(&ENGINE));
    with_local(|local| local.busy(|| local.activity()?.with_spans(|spans| spans.restart(sys::nanoseconds()))));
    registry::sites().for_each(|site| site.level.clear());
}
