//! What one run of a bisection did. An *attempt* is one call of `Counter::allow`.

pub use super::exchange::{Attempt, Count};

#[derive(Default)]
pub struct Trial {
    /// How the command failed, if it did.
    pub failure: Option<String>,
    pub counts: Vec<Count>,
    /// The last attempt that each range of the setting allowed.
    pub lasts: Vec<Attempt>,
}
