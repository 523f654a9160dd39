//! Runs `cargo stats` as a user does.

mod support;
