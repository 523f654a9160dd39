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

#[derive(stats_runtime::Key)]
#[allow(non_camel_case_types)]
pub enum Shape {
    canary_variant,
    Other,
}

pub const SPELLING: &str = "canary_string_key";

#[statistic(group = "canary_kinds_group")]
pub mod kinds {
    use stats_runtime::{Gauge, Histogram, Keyed, Ratio, Timer};

    /// canary_gauge
    pub static LEVEL: Gauge;
    /// canary_ratio
    pub static EMPTY: Ratio;
    /// canary_histogram
    pub static SIZES: Histogram;
    /// canary_timer
    pub static TIME: Timer;
    /// canary_enum_keys
    pub static SHAPES: Keyed<super::Shape>;
    /// canary_keyed_by_string
    pub static SPELLINGS: Keyed<str>;
}
