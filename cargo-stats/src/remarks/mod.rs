//! What remarks add up to, and how two sets of them differ.

pub mod changes;
pub mod places;
pub mod summary;
