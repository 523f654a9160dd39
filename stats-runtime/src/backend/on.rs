//! The one place that decides whether statistics and remarks are on.
//!
//! Each decision is a macro that keeps one of two lists of items, so that no other file repeats the condition.

use crate::data::choose;

choose! {
    if any(enable_stats, feature = "enable-stats", all(feature = "enable-stats-in-debug", debug_assertions)) {
        macro_rules! if_statistics {
            ({ $($on:item)* } else { $($off:item)* }) => { $($on)* };
        }
    } else {
        macro_rules! if_statistics {
            ({ $($on:item)* } else { $($off:item)* }) => { $($off)* };
        }
    }
}

choose! {
    if all(feature = "std", any(
        enable_stats,
        feature = "enable-stats",
        all(feature = "enable-stats-in-debug", debug_assertions),
        feature = "enable-remarks",
    )) {
        macro_rules! if_remarks {
            ({ $($on:item)* } else { $($off:item)* }) => { $($on)* };
        }
    } else {
        macro_rules! if_remarks {
            ({ $($on:item)* } else { $($off:item)* }) => { $($off)* };
        }
    }
}

// The live backend takes ten times as long to build as the rest. `enable-stats-in-debug` needs none of it in release.
choose! {
    if any(
        enable_stats,
        feature = "enable-stats",
        all(feature = "enable-stats-in-debug", debug_assertions),
        feature = "enable-remarks",
        feature = "always",
    ) {
        macro_rules! if_anything_is_live {
            ($($item:item)*) => { $($item)* };
        }
    } else {
        macro_rules! if_anything_is_live {
            ($($item:item)*) => {};
        }
    }
}

if_statistics!({ const STATISTICS_ARE_ON: bool = true; } else { const STATISTICS_ARE_ON: bool = false; });
if_remarks!({ const REMARKS_ARE_ON: bool = true; } else { const REMARKS_ARE_ON: bool = false; });

/// Whether statistics are on in this build.
///
/// Code under `if ENABLED` is type-checked in every build, and compiled only when on.
pub const ENABLED: bool = STATISTICS_ARE_ON;

#[doc(hidden)]
pub const REMARKS: bool = REMARKS_ARE_ON;
