//! All that the library writes: the report, remarks, the trace, and the journal of a bisection.
//!
//! `writer` has their state, under one lock. The other files are the ways in.

mod journal;
pub mod remarks;
pub mod report;
mod writer;

pub use self::journal::{ask, attempt};
pub use self::writer::{start, trace};
