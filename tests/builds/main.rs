//! What happens when a user's crate is built. These are one program, so that their builds can run side by side.

#[path = "../support/mod.rs"]
mod support;

mod manners;
mod off;
mod stats_test;
mod switches;
mod ui;
