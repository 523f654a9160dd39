//! A program may report in batches, by `flush()` and then `reset()`. A flush reports each running timer's call so far, so
//! after the reset that part of the call must not be reported again.

use alloc::vec::Vec;

use crate::backend::live::count::{self, Sums};
use crate::backend::live::sys;
use crate::backend::live::timers::{OpenCall, Unfinished};

pub struct Batches {
    /// The calls that were running at the last flush, and the process that flushed.
    flushed: (Vec<OpenCall>, u32),
    /// What an earlier batch has reported of the calls that this round's totals will have, and which round that is.
    reported: (Sums, u32),
}

impl Batches {
    pub const fn new() -> Self {
        Self { flushed: (Vec::new(), 0), reported: (Sums::new(), 0) }
    }

    pub fn note_flush(&mut self, calls: Vec<OpenCall>) {
        self.flushed = (calls, sys::process_id());
    }

    /// A call that has ended since the flush is gone with the reset, so only those that still run matter.
    pub fn note_reset(&mut self) {
        let (flushed, process) = &self.flushed;
        let mut reported = Sums::new();
        if *process == sys::process_id() && !flushed.is_empty() {
            for running in Unfinished::now().calls() {
                if let Some(call) = flushed.iter().find(|call| call.id == running.id) {
                    reported.absorb(&call.so_far);
                }
            }
        }
        self.reported = (reported, count::round());
    }

    /// What to add to the present totals, to take that part out of them.
    pub fn correction(&self) -> Sums {
        let (reported, round) = &self.reported;
        if *round == count::round() { reported.negated() } else { Sums::new() }
    }
}
