//! Which of a thread's spans are inside which.
//!
//! When a call ends, its time is subtracted from the *self* time of its caller: the latest call that started before it
//! and is still running. If a running call of the same timer started before it, the time is subtracted from the nearest
//! such call's *total* too, so recursion is not counted twice. A call that started later is never a caller.

use core::ptr;

use crate::backend::live::count::{LiveCase, Site, Span, Spans, forked_at_ns};
use crate::backend::live::sys::memory::PageVec;
use crate::backend::storage::Lap;

pub struct Closed {
    pub lap: Lap,
    pub elapsed_ns: u64,
    pub may_cross: bool,
}

/// Returns the span's serial number, which is never 0.
#[inline(always)]
pub fn open(
    spans: &mut Spans,
    timer: Option<&'static Site>,
    case: Option<&'static LiveCase>,
    start_ns: u64,
    counts: bool,
) -> u64 {
    spans.started += 1;
    let is_in_task = spans.tasks > 0;
    push(spans, Span { timer, case, serial: spans.started, start_ns, counts, is_in_task, ..Span::default() });
    spans.started
}

/// `None` if the span is not here.
///
/// A call that counts nowhere leaves its time to the one around it.
#[inline(always)]
pub fn close(open: &mut PageVec<Span>, serial: u64, now_ns: u64, counts: bool) -> Option<Closed> {
    // Nearly always, the latest call ends first, directly inside a call of another timer or of none.
    let (span, around) = open.split_last_mut()?;
    let is_plain = span.serial == serial && counts && span.timer.is_some() && !span.was_suspended;
    if !is_plain || around.last().is_some_and(|last| last.timer.is_none() || last.timers_so_far & bit(span) != 0) {
        return close_any(open, serial, now_ns, counts);
    }
    let elapsed_ns = now_ns.saturating_sub(span.start_ns);
    if let Some(caller) = around.last_mut() {
        caller.nested_ns += elapsed_ns;
    }
    Some(Closed { lap: lap(&open.pop()?, elapsed_ns), elapsed_ns, may_cross: false })
}

/// [`close`] without its shortcut.
#[inline(never)]
pub fn close_any(open: &mut PageVec<Span>, serial: u64, now_ns: u64, counts: bool) -> Option<Closed> {
    let index = open.iter().rposition(|span| span.serial == serial)?;
    let span = open.remove(index);
    let elapsed_ns = now_ns.saturating_sub(span.start_ns);
    let (around, later) = open.split_at_mut(index);
    if span.is_root {
        if let Some(next) = later.first_mut() {
            next.is_root = true;
        }
    } else if span.timer.is_some() {
        if let Some(caller) = nearest(around, |other| other.timer.is_some()) {
            caller.nested_ns += if counts { elapsed_ns } else { span.nested_ns };
        }
        let may_be_recursive = around.last().is_some_and(|last| last.timers_so_far & bit(&span) != 0);
        if let Some(same) =
            may_be_recursive.then(|| nearest(around, |other| address(other) == address(&span))).flatten()
        {
            same.recursive_ns += if counts { elapsed_ns } else { span.recursive_ns };
        }
    }
    Some(Closed { lap: lap(&span, elapsed_ns), elapsed_ns, may_cross: span.was_suspended || !later.is_empty() })
}

/// Subtracts calls that ran inside the `open` spans, and were not among them.
#[cold]
pub fn subtract(open: &mut [Span], calls: &[(&'static Site, Lap)]) {
    for (timer, lap) in calls {
        if let Some(caller) = nearest(open, |span| span.timer.is_some()) {
            caller.nested_ns += lap.self_ns;
        }
        if let Some(same) = nearest(open, |span| address(span) == ptr::from_ref(*timer).addr()) {
            same.recursive_ns += lap.total_ns;
        }
    }
}

/// The innermost of these spans that `is_wanted`. The search stops at the outermost span of the current task.
fn nearest(around: &mut [Span], is_wanted: impl Fn(&Span) -> bool) -> Option<&mut Span> {
    around.iter_mut().rfind(|span| is_wanted(span) || span.is_root).filter(|span| is_wanted(span))
}

/// Puts a task's spans back. Returns what to give to `suspend`.
pub fn resume(spans: &mut Spans, task: impl Iterator<Item = Span>) -> Option<(usize, u64)> {
    let before = spans.open.last().map(|last| (spans.open.len(), last.serial));
    spans.tasks += 1;
    for (index, mut span) in task.enumerate() {
        span.restart(forked_at_ns());
        push(spans, Span { is_root: span.is_root || index == 0, was_suspended: true, ..span });
    }
    before
}

/// Takes away the spans that were resumed or opened since `resume`.
pub fn suspend(spans: &mut Spans, before: Option<(usize, u64)>) -> impl Iterator<Item = Span> {
    spans.tasks = spans.tasks.saturating_sub(1);
    // The task may have closed spans from before it.
    let last = before.and_then(|(length, serial)| spans.open.iter().take(length).rposition(|it| it.serial <= serial));
    spans.open.drain(last.map_or(0, |last| last + 1)..)
}

#[inline(always)]
fn push(spans: &mut Spans, span: Span) {
    let timers_so_far = spans.open.last().map_or(0, |last| last.timers_so_far) | bit(&span);
    spans.open.try_push(Span { timers_so_far, ..span });
}

#[inline]
fn lap(span: &Span, elapsed_ns: u64) -> Lap {
    Lap { total_ns: elapsed_ns.saturating_sub(span.recursive_ns), self_ns: elapsed_ns.saturating_sub(span.nested_ns) }
}

#[inline]
fn address(span: &Span) -> usize {
    span.timer.map_or(0, |timer| ptr::from_ref(timer).addr())
}

#[inline]
fn bit(span: &Span) -> u64 {
    1 << ((address(span) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
}
