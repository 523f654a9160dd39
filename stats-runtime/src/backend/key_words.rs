//! Which word of a `Keyed<str>` counts what. Keys are *numbered* from 0, in the order in which they first came.
//!
//! ```text
//!   | first keys | overflow | zeros of first keys | zeros of overflow | later keys | zeros of later keys |
//!   0                                                               WIDTH
//! ```
//!
//! A key's *zeros* are how often it was given 0, since a sum of 0 cannot tell that from never being given anything.
//!
//! The words before `WIDTH` are set aside at the start, as for any kind. Those after it are the row's *annex*, which
//! takes memory only once it is used, so a program with a few keys does not pay for the rest.

use super::storage::KEY_CAPACITY;

const FIRST_KEYS: usize = 1024;
const LATER_KEYS: usize = KEY_CAPACITY - FIRST_KEYS;
/// Without `std` the words before `WIDTH` all take memory, and no record is written for `--unhit` to read.
const KEEPS_ZEROS: bool = cfg!(feature = "std");

/// Counts all the keys that did not fit.
pub const OVERFLOW: usize = FIRST_KEYS;
const FIRST_ZEROS: usize = OVERFLOW + 1;
const OVERFLOW_ZEROS: usize = FIRST_ZEROS + OVERFLOW;
pub const WIDTH: usize = if KEEPS_ZEROS { OVERFLOW_ZEROS + 1 } else { FIRST_ZEROS };
const LATER_ZEROS: usize = WIDTH + LATER_KEYS;
#[cfg(feature = "std")]
#[allow(dead_code, reason = "only a live build has an annex")]
pub const ANNEX_WIDTH: usize = 2 * LATER_KEYS;

/// What a word counts. A key is given by its number.
pub enum Meaning {
    Key(usize),
    Zeros(usize),
    Overflow,
    OverflowZeros,
}

#[inline]
pub fn meaning(word: usize) -> Meaning {
    if word < FIRST_KEYS {
        Meaning::Key(word)
    } else if word == OVERFLOW {
        Meaning::Overflow
    } else if KEEPS_ZEROS && word == OVERFLOW_ZEROS {
        Meaning::OverflowZeros
    } else if word < WIDTH {
        Meaning::Zeros(word - FIRST_ZEROS)
    } else if word < LATER_ZEROS {
        Meaning::Key(word - WIDTH + FIRST_KEYS)
    } else {
        Meaning::Zeros(word - LATER_ZEROS + FIRST_KEYS)
    }
}

/// The word that counts the key with this number.
#[inline]
#[allow(dead_code, reason = "only a live build numbers keys")]
pub fn of_key(number: usize) -> usize {
    if number < FIRST_KEYS { number } else { number - FIRST_KEYS + WIDTH }
}

/// The word for the zeros of the key that `word` counts, if they are kept.
#[inline]
pub fn zeros_of(word: usize) -> Option<usize> {
    KEEPS_ZEROS.then_some(word + if word <= OVERFLOW { FIRST_ZEROS } else { LATER_KEYS })
}
