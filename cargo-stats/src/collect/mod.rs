//! Runs a workload with statistics on, and merges what its processes record.

pub mod arguments;
pub mod build;
pub mod cargo;
mod clock;
mod collector;
pub mod config;
#[cfg(unix)]
mod descriptors;
pub mod each;
#[cfg(unix)]
pub mod groups;
pub mod instructions;
mod interrupt;
mod locations;
pub mod pattern;
mod process;
mod program;
mod repeat;
mod replay;
mod retries;
mod scratch;
pub mod spelling;
pub mod switch;
pub mod test_inputs;
mod time_is_up;
pub mod trial;
mod workload;

pub use self::collector::{Collector, WorkloadFailed, remarks_of};
use self::collector::{end_of_output, finished};
pub use self::interrupt::{die_if_interrupted, has_arrived as is_interrupted};
pub use self::program::Program;
pub use self::replay::StdinReplay;
pub use self::scratch::Scratch;
pub use self::workload::Workload;
