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

#[derive(Default, stats_runtime::Statistics)]
#[stats(group = "canary_derive_group")]
pub struct Analysis {
    /// canary_field_doc
    pub canary_field: usize,
    #[stats(name = "canary_tally", merge = max)]
    pub visits: stats_runtime::Tally,
}

#[inline]
pub fn inline(word: &str) -> bool {
    use stats_runtime::inline::{attempt, count};

    count!(canary_count, group = "canary_inline_group");
    count!(canary_amount, word.to_uppercase().len(), desc = "canary_inline_desc");
    attempt!(canary_attempt, describe = format!("canary_describe {word}"))
}

#[inline]
pub fn explain(word: &str) {
    if stats_runtime::remarks_enabled(stats_runtime::RemarkKind::Passed, word) {
        WORDS.add(word.to_uppercase().len());
    }
    stats_runtime::remark!(
        missed, pass: "canary_pass", name: "canary_remark", function: word.to_uppercase(),
        loc: ("canary_file", word.len(), 1), hotness: word.len(),
        "canary_message {word:?} {canary_key:>4}", canary_key = word.to_lowercase(),
    );
}
