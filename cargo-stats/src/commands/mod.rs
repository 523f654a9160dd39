//! The subcommands, a file each.

pub mod bisect;
mod cases;
pub mod check;
pub mod diff;
pub mod exec;
mod gate;
pub mod growth;
pub mod log;
mod outcome;
pub mod remarks;
pub mod run;
pub mod show;
mod variation;
mod watch;
pub mod worth;

/// How a command ended, if it could tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success,
    /// Something got worse.
    Failure,
}
