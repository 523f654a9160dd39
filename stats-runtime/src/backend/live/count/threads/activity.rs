//! The case that a thread is in and the timers that it has running, kept where a report from another thread can see
//! them.

use core::sync::atomic::{AtomicU32, Ordering};

use super::case::LiveCase;
use super::engine::SpinLock;
use crate::backend::live::count::Site;
use crate::backend::live::count::static_ref::StaticRef;
use crate::backend::live::sys::keep_waiting;
use crate::backend::live::sys::memory::PageVec;

pub struct Activity {
    /// The innermost case that the thread is in.
    pub case: StaticRef<LiveCase>,
    spans: SpinLock<Spans>,
}

/// The spans that are open on one thread, in the order in which they started. `timers` gives them their meaning.
pub struct Spans {
    pub open: PageVec<Span>,
    /// How many spans have ever started. It gives each its serial number.
    pub started: u64,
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
    /// The span belongs to a task that has been suspended.
    pub was_suspended: bool,
    /// The span is the outermost of a resumed task, so the spans before it on this thread do not contain it.
    pub is_root: bool,
}

impl Spans {
    /// Forgets the time that the open spans have had so far.
    pub fn restart(&mut self, now_ns: u64) {
        for span in self.open.iter_mut() {
            span.start_ns = now_ns;
            span.nested_ns = 0;
            span.recursive_ns = 0;
        }
    }
}

impl Default for Activity {
    fn default() -> Self {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        let spans = Spans { open: PageVec::new(), started: 0, track: THREADS.fetch_add(1, Ordering::Relaxed) };
        Self { case: StaticRef::empty(), spans: SpinLock::new(spans, false) }
    }
}

impl Activity {
    /// Runs `access` under the spans' lock. It must not wait or allocate, since the spans' own thread may be waiting
    /// for that lock in a signal handler.
    ///
    /// Returns `None` if the lock is still held after about a second, or if its holder has been stopped for good.
    #[inline(always)]
    pub fn with_spans<T>(&self, access: impl FnOnce(&mut Spans) -> T) -> Option<T> {
        const MOST_WAITS: u32 = 10_000;
        let mut waits = (0..MOST_WAITS).take_while(|waits| keep_waiting(*waits));
        let spans = self.spans.try_lock().or_else(|| waits.find_map(|_| self.spans.try_lock()));
        spans.map(|mut spans| access(&mut spans))
    }
}
