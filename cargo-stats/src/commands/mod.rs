//! The subcommands, a file each.

pub mod bisect;
mod cases;
pub mod check;
mod choice;
pub mod diff;
pub mod exec;
pub mod failed_save;
mod gate;
pub mod growth;
mod job;
pub mod log;
mod outcome;
pub mod remarks;
pub mod run;
pub mod show;
mod trees;
mod variation;
mod watch;
pub mod workloads;
pub mod worth;

/// How a command ended, if it could tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    /// Something got worse.
    Failure,
}
