//! Runs `cargo stats` as a user does.

mod collect;
mod floors;
mod gate;
mod input;
mod remarks;
mod support;
mod team;
mod views;
#[cfg(unix)]
mod workloads;
