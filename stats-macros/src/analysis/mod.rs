//! `#[derive(Statistics)]`.

mod expand;
mod parse;

pub use expand::expand;
