//! Whether the two sides lost different numbers of processes.

use super::sides::Sides;
use crate::dataset::Coverage;

#[derive(Clone, Copy)]
pub struct Losses {
    /// How many processes were lost, or `None` if that is unknown. Unfinished ones are included, since what they
    /// counted depends on when they were stopped.
    pub lost: Option<u64>,
    pub finished: u64,
}

impl Losses {
    pub fn new(Coverage { lost, unfinished, processes, .. }: Coverage) -> Self {
        let lost = if unfinished > 0 { Some(lost.unwrap_or(0).saturating_add(unfinished)) } else { lost };
        Self { lost, finished: processes.saturating_sub(unfinished) }
    }

    pub fn differ(Sides { base, new }: Sides<Self>) -> bool {
        match (base.lost, new.lost) {
            (Some(before), Some(after)) => before != after,
            // If one side's losses are unknown, assume that they are the same, unless that side finished more
            // processes.
            (None, lost) => lost > Some(0) && new.finished < base.finished,
            (lost, None) => lost > Some(0) && base.finished < new.finished,
        }
    }
}
