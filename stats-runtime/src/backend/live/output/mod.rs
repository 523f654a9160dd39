//! All that the library writes: the report, remarks, the trace, and the journal of a bisection.
//!
//! `writer` holds the state of all four, under one lock. The other files are what the API and the kinds call.

mod journal;
pub mod remarks;
pub mod report;
mod writer;

pub use self::journal::{ask, attempt};
pub use self::writer::{start, trace};
