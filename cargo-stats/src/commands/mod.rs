//! The subcommands, a file each.

pub mod check;
pub mod diff;
pub mod remarks;
pub mod show;
