//! The test looks in the binary for each word of this file that starts like the group names below.

use stats_runtime::{Counter, statistic};

/// canary_doc_comment
#[statistic(group = "canary_group", name = "canary_name")]
pub static WORDS: Counter;

#[statistic(group = "canary_group", desc = "canary_desc", unit = bytes, better = lower)]
pub static BYTES: Counter;

#[statistic(group = "canary_module_group")]
pub mod lengths {
    use stats_runtime::{Max, Min};

    /// canary_max
    pub static LONGEST: Max;
    /// canary_min
    pub static SHORTEST: Min;
}
