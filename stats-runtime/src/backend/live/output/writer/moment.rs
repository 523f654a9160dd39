//! All that a report says, as it stands at one moment.

use alloc::vec::Vec;
use core::{fmt, ptr};

use crate::backend::live::count::listing::Extent;
use crate::backend::live::count::{self, LiveCase, SlotValue};
use crate::backend::live::timers::{OpenCall, Unfinished};
use crate::backend::live::{cases, sys};
use crate::data::snapshot::Snapshot;
use crate::format::record;

#[derive(Clone)]
pub struct Moment {
    /// The totals, with the time so far of running timers. Cases are left out, and read as they are written.
    pub totals: Snapshot,
    /// Totals from either side of a reset are different work, even if they are equal.
    pub round: u32,
    /// The cases that threads are in, and what running timers add to cases. See `cases::all`.
    running: Vec<(&'static LiveCase, Vec<SlotValue>)>,
    pub open_calls: Vec<OpenCall>,
}

impl Moment {
    /// `correction` is added to the totals. `None` if the counts cannot be read, since a thread was stopped while it held
    /// one of the engine's locks.
    ///
    /// A flush leaves out the running timers of tasks. `Batches` could not follow them, as they vanish between polls.
    pub fn now(correction: &[SlotValue], is_flush: bool) -> Option<Self> {
        // The totals are read first. A timer's call that ends between the two reads is then missed, rather than counted
        // twice.
        let mut sums = count::totals()?;
        let unfinished = Unfinished::now();
        let mut running: Vec<_> = unfinished.cases.iter().map(|case| (*case, Vec::new())).collect();
        let open_calls: Vec<_> = unfinished.calls().filter(|call| !(is_flush && call.is_in_task)).collect();
        for call in &open_calls {
            sums.absorb(&call.so_far);
            running.extend(call.case.map(|case| (case, call.so_far.into())));
        }
        sums.absorb(correction);
        let mut totals = count::assemble(Extent::Program, sums);
        totals.coverage.has_dropped_cases = cases::have_overflowed();
        Some(Self { totals, round: count::round(), running, open_calls })
    }

    /// Marks the totals as those of a process that had not ended.
    pub fn unfinished(mut self) -> Self {
        self.totals.coverage.unfinished = 1;
        self
    }

    pub fn write_record(&self, writer: Option<&str>, out: &mut dyn fmt::Write) -> fmt::Result {
        let cases = cases::all(&self.totals, &self.running);
        record::write(&self.totals, writer, &mut cases.inspect(|_| sys::fatal::note_progress()), out)
    }

    /// A record that is quick to write however many cases there are, and says that it lacks them.
    pub fn write_totals(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        let mut totals = self.totals.clone();
        totals.coverage.has_dropped_cases = true;
        record::write(&totals, None, &mut cases::whole_process(&self.totals).into_iter(), out)
    }
}

impl PartialEq for Moment {
    fn eq(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|moment| moment.running.iter().map(|(case, _)| ptr::from_ref(*case)));
        self.totals == other.totals && self.round == other.round && ours.eq(theirs)
    }
}
