//! The subcommands, a file each.

pub mod check;
pub mod diff;
pub mod exec;
pub mod remarks;
pub mod run;
pub mod show;
