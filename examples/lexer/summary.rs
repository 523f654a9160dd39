//! The lexer's result, which does not depend on statistics.

use std::fmt;

use crate::tokenizer::{Token, Tokenizer};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub files: u64,
    pub tokens: u64,
    /// Covers each token's class and length, in order within a file.
    pub checksum: u64,
}

impl Summary {
    /// Tokenizes one file, and shows each token to `observe`.
    pub fn of(source: &str, mut observe: impl FnMut(Token)) -> Self {
        let (mut tokens, mut checksum) = (0, 0_u64);
        for token in Tokenizer::new(source) {
            observe(token);
            let shape = ((token.text.len() as u64) << 8) | token.class as u64;
            checksum = checksum.wrapping_mul(31).wrapping_add(shape);
            tokens += 1;
        }
        Self { files: 1, tokens, checksum }
    }

    /// Commutative, so the order in which threads finish does not matter.
    pub fn merge(self, other: Self) -> Self {
        Self {
            files: self.files + other.files,
            tokens: self.tokens + other.tokens,
            checksum: self.checksum.wrapping_add(other.checksum),
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { files, tokens, checksum } = self;
        write!(f, "files: {files}, tokens: {tokens}, checksum: {checksum:016x}")
    }
}
