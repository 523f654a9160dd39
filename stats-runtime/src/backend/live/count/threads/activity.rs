//! The case that a thread is in and the timers that it has running, kept where a report from another thread can see
//! them.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};

use super::case::LiveCase;
use super::engine::SpinLock;
use crate::backend::live::count::Site;
use crate::backend::live::count::static_ref::StaticRef;
use crate::backend::live::sys::memory::PageVec;
use crate::backend::live::sys::wait_for;
use crate::backend::storage::Lap;

pub struct Activity {
    /// The innermost case that the thread is in.
    pub case: StaticRef<LiveCase>,
    spans: SpinLock<Spans>,
    interruptions: SpinLock<Interruptions>,
    /// `interruptions` has calls that have ended.
    was_interrupted: AtomicBool,
}

/// The timers of signal handlers that could not use the thread's spans, because the code that they interrupted had them.
pub struct Interruptions {
    pub spans: Spans,
    /// The calls whose time has yet to be subtracted from the spans around them.
    pub ended: PageVec<(&'static Site, Lap)>,
}

/// The spans that are open on one thread, in the order in which they started. `timers` gives them their meaning.
pub struct Spans {
    pub open: PageVec<Span>,
    /// How many spans have ever started. It gives each its serial number.
    pub started: u64,
    /// How many tasks the thread is polling, one inside another.
    pub tasks: u32,
    /// The thread's number in the trace.
    pub track: u32,
}

/// A call of a timer, or a traced stay in a case.
#[derive(Clone, Copy, Default)]
pub struct Span {
    /// `None` for a stay.
    pub timer: Option<&'static Site>,
    /// The case that a call started in, or that a stay is in.
    pub case: Option<&'static LiveCase>,
    pub serial: u64,
    pub start_ns: u64,
    /// A Bloom filter of the timers of this span and those before it. It usually shows that a call is not recursive.
    pub timers_so_far: u64,
    /// The time spent in the calls directly inside this span.
    pub nested_ns: u64,
    /// The time spent in the nearest calls of the same timer inside this span.
    pub recursive_ns: u64,
    /// The span started where updates count.
    pub counts: bool,
    /// The span started in a task, and so is among its thread's spans only while that task is polled.
    pub is_in_task: bool,
    /// The span belongs to a task that has been suspended.
    pub was_suspended: bool,
    /// The span is the outermost of a resumed task, so the spans before it on this thread do not contain it.
    pub is_root: bool,
}

impl Span {
    /// Forgets the time that it has had before this moment, if it has had any.
    pub fn restart(&mut self, at_ns: u64) {
        if self.start_ns < at_ns {
            *self = Self { start_ns: at_ns, nested_ns: 0, recursive_ns: 0, ..*self };
        }
    }
}

impl Default for Activity {
    fn default() -> Self {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        let track = THREADS.fetch_add(1, Relaxed);
        let spans = |started| Spans { open: PageVec::new(), started, tasks: 0, track };
        Self {
            case: StaticRef::empty(),
            spans: SpinLock::new(spans(0), false),
            // Their serial numbers never meet those of the thread's own spans.
            interruptions: SpinLock::new(Interruptions { spans: spans(1 << 63), ended: PageVec::new() }, false),
            was_interrupted: AtomicBool::new(false),
        }
    }
}

impl Activity {
    /// Runs `access` under the spans' lock. It must not wait or allocate, since the spans' own thread may be waiting
    /// for that lock in a signal handler.
    ///
    /// Returns `None` if the lock is still held after about a second, or if its holder has been stopped for good.
    #[inline(always)]
    pub fn with_spans<T>(&self, access: impl FnOnce(&mut Spans) -> T) -> Option<T> {
        with_locked(&self.spans, access)
    }

    /// As [`with_spans`](Self::with_spans). The caller must have blocked signals, since a handler would need this lock.
    #[cold]
    pub fn with_interruptions(&self, access: &mut dyn FnMut(&mut Interruptions)) {
        with_locked(&self.interruptions, |interruptions| {
            access(interruptions);
            self.was_interrupted.store(!interruptions.ended.is_empty(), Relaxed);
        });
    }

    #[inline(always)]
    pub fn was_interrupted(&self) -> bool {
        self.was_interrupted.load(Relaxed)
    }
}

#[inline(always)]
fn with_locked<V, T>(lock: &SpinLock<V>, access: impl FnOnce(&mut V) -> T) -> Option<T> {
    const MOST_WAITS: u32 = 10_000;
    wait_for(MOST_WAITS, || lock.try_lock()).map(|mut value| access(&mut value))
}
