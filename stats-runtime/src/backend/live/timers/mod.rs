//! Timing the calls of timers, and the stays in cases that the trace shows. Either is a *span*.

mod interruptions;
mod nesting;

use alloc::vec::Vec;

use self::nesting::Closed;
use super::count::{self, LiveCase, Site, SlotKind, SlotValue, Span, Spans};
use super::count::{HeapVec, heap_vec};
use super::sys::nanoseconds;
use crate::backend::storage::Lap;

/// One span that is open.
pub struct Stopwatch {
    /// 0 if there was no room for it among the thread's spans. It is then timed as if it were alone.
    serial: u64,
    start_ns: u64,
}

/// When and where a span ran.
pub struct Interval {
    pub start_ns: u64,
    pub elapsed_ns: u64,
    /// The thread's number.
    pub track: u32,
    /// It may overlap another span of its thread without either being inside the other.
    pub may_cross: bool,
}

impl Stopwatch {
    /// It is not inlined, so that it finds the thread that it runs on.
    #[inline(never)]
    pub fn start(timer: &'static Site) -> Self {
        Self::open(Some(timer), None)
    }

    pub fn start_stay(case: &'static LiveCase) -> Self {
        Self::open(None, Some(case))
    }

    #[inline(always)]
    fn open(timer: Option<&'static Site>, case: Option<&'static LiveCase>) -> Self {
        let open = |spans: &mut Spans, counts, current| {
            let start_ns = interruptions::now(&mut spans.open);
            (nesting::open(spans, timer, case.or(current), start_ns, counts), start_ns)
        };
        let (serial, start_ns) = count::with_spans(open).unwrap_or_else(|| interruptions::open(timer));
        Self { serial, start_ns }
    }

    #[inline(always)]
    pub fn stop(&self) -> (Lap, Interval) {
        let close = |spans: &mut Spans, counts, _| {
            let now_ns = interruptions::now(&mut spans.open);
            (spans.track, (now_ns, nesting::close(&mut spans.open, self.serial, now_ns, counts)))
        };
        let (track, (now_ns, closed)) =
            count::with_spans(close).unwrap_or_else(|| (0, interruptions::close(self.serial)));
        let elapsed_ns = now_ns.saturating_sub(self.start_ns);
        let alone = Closed { lap: Lap { total_ns: elapsed_ns, self_ns: elapsed_ns }, elapsed_ns, may_cross: true };
        split(closed.unwrap_or(alone), now_ns, track)
    }
}

#[inline]
fn split(Closed { lap, elapsed_ns, may_cross }: Closed, now_ns: u64, track: u32) -> (Lap, Interval) {
    (lap, Interval { start_ns: now_ns - elapsed_ns, elapsed_ns, track, may_cross })
}

/// What all threads are in the middle of, as if it ended now.
#[derive(Default)]
pub struct Unfinished {
    /// The innermost case of each thread that is in one.
    pub cases: Vec<&'static LiveCase>,
    pub spans: Vec<(Span, Lap, Interval)>,
}

impl Unfinished {
    pub fn now() -> Self {
        let threads = count::running();
        let now_ns = nanoseconds();
        let mut all = Self::default();
        for mut thread in threads {
            nesting::subtract(&mut thread.spans, &thread.interruptions);
            all.cases.extend(thread.case);
            while let Some(&span) = thread.spans.last() {
                let Some(closed) = nesting::close_any(&mut thread.spans, span.serial, now_ns, span.counts) else {
                    break;
                };
                let (lap, interval) = split(closed, now_ns, thread.track);
                all.spans.push((span, lap, interval));
            }
        }
        all
    }

    pub fn calls(&self) -> impl Iterator<Item = OpenCall> {
        self.spans.iter().filter(|(span, ..)| span.counts).filter_map(|(span, lap, _)| {
            let first = span.timer?.slots.first()?;
            let so_far = lap.words().map(|(word, amount)| SlotValue::new(first + word, SlotKind::Sum, amount.into()));
            Some(OpenCall {
                id: (first, span.serial, span.start_ns),
                case: span.case,
                is_in_task: span.is_in_task,
                so_far,
            })
        })
    }
}

/// A call of a timer that has not ended.
#[derive(Clone)]
pub struct OpenCall {
    pub id: (usize, u64, u64),
    /// The case that it started in.
    pub case: Option<&'static LiveCase>,
    pub is_in_task: bool,
    /// What it would add if it ended now.
    pub so_far: [SlotValue; 3],
}

/// The spans that a future has open while it is not being polled. What the thread does meanwhile is not inside them.
pub struct Task(HeapVec<Span>);

impl Task {
    #[inline]
    pub const fn new() -> Self {
        Self(heap_vec())
    }

    #[inline]
    pub fn run<T>(&mut self, poll: impl FnOnce() -> T) -> T {
        let _polling = Polling { before: self.resume(), task: self };
        poll()
    }

    #[inline(never)]
    fn resume(&mut self) -> Option<(usize, u64)> {
        count::with_spans(|spans, _, _| nesting::resume(spans, self.0.drain(..)))?
    }

    #[inline(never)]
    fn suspend(&mut self, before: Option<(usize, u64)>) {
        count::with_spans(|spans, _, _| self.0.extend(nesting::suspend(spans, before)));
    }
}

/// Suspends a task when its poll ends, even by a panic.
struct Polling<'a> {
    before: Option<(usize, u64)>,
    task: &'a mut Task,
}

impl Drop for Polling<'_> {
    #[inline]
    fn drop(&mut self) {
        self.task.suspend(self.before);
    }
}
