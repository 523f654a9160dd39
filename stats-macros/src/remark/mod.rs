//! `remark!`. The runtime's wrapper passes its own path as the first token.

mod expand;
mod message;
mod parse;

pub use expand::expand;
