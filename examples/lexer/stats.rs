//! The lexer's statistics.

use stats_runtime::{Counter, statistic};

use crate::tokenizer::{Class, Token};

#[statistic(group = "lexer")]
mod lexer {
    use stats_runtime::{Counter, Max};

    /// Number of identifiers and keywords
    pub static NUM_IDENTIFIERS: Counter;
    /// Number of punctuation characters
    pub static NUM_PUNCTUATION: Counter;
    /// Number of comments
    pub static NUM_COMMENTS: Counter;
    /// Number of numeric literals
    pub static NUM_NUMBERS: Counter;
    /// Number of string literals
    pub static NUM_STRINGS: Counter;
    /// Number of character literals
    pub static NUM_CHARS: Counter;
    /// Number of lifetimes and labels
    pub static NUM_LIFETIMES: Counter;
    /// Number of stray characters and unterminated tokens
    pub static NUM_INVALID: Counter;
    /// Length of the longest token, in bytes
    pub static LONGEST_TOKEN: Max;
}

pub use lexer::LONGEST_TOKEN;

#[inline]
pub fn count(token: Token) {
    counter_of(token.class).inc();
    LONGEST_TOKEN.update(token.text.len());
}

#[inline]
pub fn counter_of(class: Class) -> &'static Counter {
    match class {
        Class::Identifier => &lexer::NUM_IDENTIFIERS,
        Class::Punctuation => &lexer::NUM_PUNCTUATION,
        Class::Comment => &lexer::NUM_COMMENTS,
        Class::Number => &lexer::NUM_NUMBERS,
        Class::String => &lexer::NUM_STRINGS,
        Class::Char => &lexer::NUM_CHARS,
        Class::Lifetime => &lexer::NUM_LIFETIMES,
        Class::Invalid => &lexer::NUM_INVALID,
    }
}
