//! Makes each test an input.
//!
//! Each test runs in a process of its own, since nothing else holds all of its work: libtest has no hook, and a thread
//! that a test starts does not carry the test's name.

mod libtest;
mod plan;
pub mod runner;
mod selection;

pub use self::plan::{Binary, TestPlan, binary_name};
pub use self::selection::TestRun;
