//! Runs `cargo stats` as a user does.

mod remarks;
mod support;
