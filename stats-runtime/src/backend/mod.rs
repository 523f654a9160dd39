//! Where counts are kept.
//!
//! There are two backends with the same items: `off` does nothing, and `live` counts. `storage` is the contract that
//! both fulfil, `on` decides which is wanted, and this file hands that one to the API as `statistics` and `remarks`.

#[macro_use]
mod on;

pub mod blueprint;
pub mod key_words;
if_anything_is_live! {
    #[allow(missing_docs, reason = "what it exports is for macros alone")]
    mod live;
}
#[cfg_attr(any(enable_stats, feature = "_live"), allow(dead_code, unused_imports))]
mod off;
pub mod storage;

pub use self::on::{ENABLED, REMARKS};

if_statistics!({
    type SwitchedStorage = live::Site;
    pub(crate) mod statistics {
        pub use super::live::*;
    }
    pub use live::initializer;

    #[doc(hidden)]
    #[macro_export]
    macro_rules! __stats_switch {
        ({ $($on:tt)* } else $off:tt) => { $($on)* };
    }
} else {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! __stats_switch {
        ($on:tt else { $($off:tt)* }) => { $($off)* };
    }

    type SwitchedStorage = off::Nothing;
    pub(crate) mod statistics {
        #[cfg(feature = "always")]
        pub use super::live::*;
        #[cfg(not(feature = "always"))]
        pub use super::off::*;
    }
    #[cfg(feature = "always")]
    pub use live::mixed_initializer as initializer;
    #[cfg(not(feature = "always"))]
    pub use off::initializer;
});

if_remarks!({
    pub(crate) use live::remarks;
} else {
    pub(crate) use off::remarks;
});

/// The mode of a statistic that is live only when statistics are on.
#[derive(Debug)]
pub enum Switched {}

impl storage::Mode for Switched {
    type Storage = SwitchedStorage;
}

/// The mode of a statistic that is live in every build.
#[cfg(feature = "always")]
#[derive(Debug)]
pub enum Always {}

#[cfg(feature = "always")]
impl storage::Mode for Always {
    type Storage = live::Site;
}
