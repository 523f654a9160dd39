//! Searches for what is to blame, and for what matters. Each is given a way to make a trial, and knows nothing of processes.

pub mod cover;
pub mod first;
pub mod history;
pub mod symptoms;
pub mod transformations;
pub mod worth;
