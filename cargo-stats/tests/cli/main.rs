//! Runs `cargo stats` as a user does.

mod collect;
mod floors;
mod input;
mod remarks;
mod support;
mod views;
