//! Counting: each static is a [`Site`], and its words are kept by `threads` with `std`, or by `shared` without.

#[macro_use]
mod section;

#[cfg(feature = "std")]
pub mod first_count;
#[cfg(feature = "std")]
pub mod harness;
mod keys;
mod level;
mod list;
#[cfg(feature = "alloc")]
pub mod listing;
#[cfg(feature = "alloc")]
pub mod namesakes;
#[cfg(not(feature = "std"))]
mod own_words;
pub mod registry;
#[cfg(not(feature = "std"))]
mod shared;
mod site;
pub mod static_ref;
#[cfg(feature = "std")]
mod threads;

#[cfg(feature = "std")]
pub use self::keys::hash;
pub use self::site::Site;
#[cfg(feature = "std")]
pub use self::threads::*;
#[cfg(not(feature = "std"))]
pub use self::{own_words::*, shared::*};
use super::atomic;

pub fn reset() {
    reset_words();
    restart_peaks();
}

pub fn restart_peaks() {
    for site in registry::sites() {
        site.level.restart_peak();
    }
}
