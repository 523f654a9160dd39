//! Runs `cargo stats` as a user does.

mod collect;
mod input;
mod remarks;
mod support;
mod views;
