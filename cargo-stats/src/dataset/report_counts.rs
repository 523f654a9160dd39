//! How many of a run's reports are of each sort. One that is missing must not be made up for by one of another sort.

use serde::{Deserialize, Serialize};

use super::Origin;

/// The rest of a run's processes are plain numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReportCounts {
    pub llvm: u64,
    /// The records of processes that use the library.
    pub library: u64,
}

impl ReportCounts {
    /// For a file that does not say. All its processes are then of one sort, which its statistics show.
    pub fn of_one_sort(processes: u64, mut origins: impl Iterator<Item = Origin> + Clone) -> Self {
        if origins.clone().all(|origin| origin == Origin::Declared) {
            Self { llvm: 0, library: processes }
        } else if origins.any(|origin| origin != Origin::Declared && origin != Origin::Plain) {
            Self { llvm: processes, library: 0 }
        } else {
            Self::default()
        }
    }

    pub fn add(&mut self, other: Self) {
        self.llvm = self.llvm.saturating_add(other.llvm);
        self.library = self.library.saturating_add(other.library);
    }
}
