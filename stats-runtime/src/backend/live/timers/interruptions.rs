//! The timers of a signal handler that has interrupted its thread at work on its spans, as when a timer starts.
//!
//! The handler cannot touch those spans, so it nests its own in a second list. The thread subtracts their time when it
//! next reads the clock, from the spans that were open before that moment. So no time is counted twice.

use super::nesting::{self, Closed};
use crate::backend::live::count::{self, Site, Span};
use crate::backend::live::sys::nanoseconds;

/// Reads the clock, for the holder of the thread's `open` spans. Any handler that ran before then has been accounted for.
#[inline(always)]
pub fn now(open: &mut [Span]) -> u64 {
    #[cold]
    fn after_handlers(open: &mut [Span], mut now_ns: u64) -> u64 {
        count::with_interruptions(&mut |interruptions, _| {
            nesting::subtract(open, &interruptions.ended);
            interruptions.ended.clear();
            // The handler may have come just after the first reading. None can come now.
            now_ns = nanoseconds();
        });
        now_ns
    }
    let now_ns = nanoseconds();
    if count::was_interrupted() { after_handlers(open, now_ns) } else { now_ns }
}

/// Returns the span's serial number, or 0 if there is no room for it, and its start.
#[cold]
pub fn open(timer: Option<&'static Site>) -> (u64, u64) {
    let mut opened = (0, nanoseconds());
    count::with_interruptions(&mut |interruptions, counts| {
        let start_ns = nanoseconds();
        opened = (nesting::open(&mut interruptions.spans, timer, None, start_ns, counts), start_ns);
    });
    opened
}

/// Returns the time, and the span if it is here.
#[cold]
pub fn close(serial: u64) -> (u64, Option<Closed>) {
    let mut result = (nanoseconds(), None);
    count::with_interruptions(&mut |interruptions, counts| {
        let open = &mut interruptions.spans.open;
        let timer = open.iter().rfind(|span| span.serial == serial).and_then(|span| span.timer);
        let now_ns = nanoseconds();
        let closed = nesting::close_any(open, serial, now_ns, counts);
        if let Some((timer, closed)) = timer.zip(closed.as_ref()).filter(|_| counts) {
            interruptions.ended.try_push((timer, closed.lap));
        }
        // The trace has these spans on no thread's own track.
        result = (now_ns, closed.map(|closed| Closed { may_cross: true, ..closed }));
    });
    result
}
