//! The gate's account: by properties of random runs, and by the cases in which a gate could be fooled.

mod absent;
mod account;
#[cfg(unix)]
mod corpus;
pub mod files;
#[cfg(unix)]
mod folders;
mod guesses;
mod model;
mod once;
mod properties;
mod records;
mod renames;
mod repeats;
#[cfg(unix)]
mod reports;
#[cfg(unix)]
mod rows;
#[cfg(unix)]
mod saving;
mod splits;
#[cfg(unix)]
mod unsaved;
