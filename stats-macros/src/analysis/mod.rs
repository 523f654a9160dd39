//! `#[derive(Statistics)]`.

mod expand;
mod lengths;
mod parse;

pub use expand::expand;
pub use lengths::without_hard_lengths;
