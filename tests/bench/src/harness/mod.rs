//! What the sections share: timing, interleaved rounds, tables and child processes.

pub mod operation;
pub mod package;
mod probe;
pub mod process;
pub mod program;
mod race;
mod table;
mod workers;

pub use probe::Probe;
pub use race::{Entrant, Outcome, median, race};
pub use table::Table;
pub use workers::Workers;

/// Stops the compiler from merging or moving updates across it. It emits no instruction.
#[inline(always)]
pub fn barrier() {
    std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst);
}
