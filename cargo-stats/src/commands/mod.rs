//! The subcommands, a file each.

pub mod remarks;
