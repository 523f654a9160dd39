//! Runs `cargo stats` as a user does.

mod input;
mod remarks;
mod support;
mod views;
