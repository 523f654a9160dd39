//! How much of the work a snapshot stands for.

/// What was merged, and what is known to be missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Coverage {
    pub processes: u64,
    /// Records that are of one scope rather than of a process. Only `cargo stats` counts them.
    pub scopes: u64,
    /// Processes that began and left no record. `None` if that is unknown: only a folder of records shows it.
    pub lost: Option<u64>,
    /// Of the processes, those whose record is not from their end: they had flushed, or were running or being killed.
    pub unfinished: u64,
    /// Some update could not be kept, for lack of memory.
    pub has_dropped: bool,
    /// A process had more cases than it could keep. Its totals are whole.
    pub has_dropped_cases: bool,
    /// Some cases are from a record that does not say which of them are inputs.
    pub has_unmarked_cases: bool,
    /// Whether every declared statistic is listed.
    pub is_complete: bool,
    /// It is from a baseline, which has only what the gate judges.
    pub is_baseline: bool,
}

impl Coverage {
    #[inline]
    pub fn merge(&mut self, other: Self) {
        self.processes = self.processes.saturating_add(other.processes);
        self.scopes = self.scopes.saturating_add(other.scopes);
        self.lost = [self.lost, other.lost].into_iter().flatten().reduce(u64::saturating_add);
        self.unfinished = self.unfinished.saturating_add(other.unfinished);
        self.has_dropped |= other.has_dropped;
        self.has_dropped_cases |= other.has_dropped_cases;
        self.has_unmarked_cases |= other.has_unmarked_cases;
        self.is_complete &= other.is_complete;
        self.is_baseline |= other.is_baseline;
    }
}

/// The coverage of no work at all, so merging it changes nothing.
impl Default for Coverage {
    #[inline]
    fn default() -> Self {
        Self {
            processes: 0,
            scopes: 0,
            lost: None,
            unfinished: 0,
            has_dropped: false,
            has_dropped_cases: false,
            has_unmarked_cases: false,
            is_complete: true,
            is_baseline: false,
        }
    }
}
