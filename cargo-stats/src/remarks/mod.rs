//! LLVM's optimization records. Files are `split` into records, which are each `parse`d and added to a tally.

pub mod changes;
mod parse;
pub mod read;
mod remark;
mod split;
pub mod summary;
pub mod view;

pub use remark::{Kind, Remark};

/// Why a file cannot be read, at a line that counts from 1.
#[derive(Debug)]
struct Fault {
    line: usize,
    cause: String,
}

impl Fault {
    fn new(line: usize, cause: impl Into<String>) -> Self {
        Self { line, cause: cause.into() }
    }
}
