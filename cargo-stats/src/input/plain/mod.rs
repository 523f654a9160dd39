//! Numbers from a program that does not use the library, as JSON or CSV.

pub mod csv;
pub mod json;
pub mod number;
pub mod terms;
