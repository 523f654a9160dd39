//! Bisections. Each is given a function that makes one trial, and knows nothing of processes.

pub mod commits;
pub mod transformations;
