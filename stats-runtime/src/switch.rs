//! The switch: the one place that decides whether statistics and remarks are on.

/// Keeps the items of the first branch whose predicate holds.
macro_rules! choose {
    ({ $($otherwise:item)* }) => {
        $($otherwise)*
    };
    (if $predicate:meta { $($yes:item)* } else $($rest:tt)+) => {
        $(#[cfg($predicate)] $yes)*
        #[cfg(not($predicate))]
        $crate::switch::choose! { $($rest)+ }
    };
}
pub(crate) use choose;

choose! {
    if any(enable_stats, feature = "enable-stats", all(feature = "enable-stats-in-debug", debug_assertions)) {
        const ON: bool = true;
        type SwitchedStorage = crate::live::Site;
        pub(crate) use crate::live as backend;
        pub use crate::live::all_live_initializer as initializer;
    } else if feature = "always" {
        const ON: bool = false;
        type SwitchedStorage = crate::off::Nothing;
        pub(crate) use crate::live as backend;
        pub use crate::live::some_live_initializer as initializer;
    } else {
        const ON: bool = false;
        type SwitchedStorage = crate::off::Nothing;
        pub(crate) use crate::off as backend;
        pub use crate::off::initializer;
    }
}

choose! {
    if all(feature = "std", any(
        enable_stats,
        feature = "enable-stats",
        all(feature = "enable-stats-in-debug", debug_assertions),
        feature = "enable-remarks",
    )) {
        #[doc(hidden)]
        pub const REMARKS: bool = true;
        pub(crate) use crate::live::remarks as remark_backend;
    } else {
        #[doc(hidden)]
        pub const REMARKS: bool = false;
        pub(crate) use crate::off::remarks as remark_backend;
    }
}

/// Whether statistics are on in this build.
///
/// Code under `if ENABLED` is type-checked in every build, and compiled only when on.
pub const ENABLED: bool = ON;

/// The mode of a statistic that is live only when [`ENABLED`].
#[derive(Debug)]
pub enum Switched {}

impl crate::storage::Mode for Switched {
    type Storage = SwitchedStorage;
}

/// The mode of a statistic that is live in every build.
#[cfg(feature = "always")]
#[derive(Debug)]
pub enum Always {}

#[cfg(feature = "always")]
impl crate::storage::Mode for Always {
    type Storage = crate::live::Site;
}
