//! The subcommands, a file each.

pub mod check;
pub mod diff;
pub mod exec;
mod outcome;
pub mod remarks;
pub mod run;
pub mod show;

/// How a command ended, if it could tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Fails,
}
