//! The subcommands, a file each.

mod cases;
pub mod check;
pub mod diff;
pub mod exec;
mod outcome;
pub mod remarks;
pub mod run;
pub mod show;
mod verdict;

/// How a command ended, if it could tell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Holds,
    Fails,
}
