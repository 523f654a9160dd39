//! Every form of the attribute, under the lints of a strict crate.
#![forbid(unsafe_code)]
#![deny(warnings, missing_docs, rust_2018_idioms, unused_qualifications, unused_results)]
#![deny(clippy::all, clippy::pedantic)]

use stats_runtime::{statistic, Counter};

// Used by an option and nowhere else.
const DEBUG_TYPE: &str = "strict";

/// Number of runs
#[statistic(group = DEBUG_TYPE, better = higher)]
pub static RUNS: Counter;

// Registration uses it when on, so it must not be dead code when off.
#[statistic]
static UNUSED: Counter;

/// Extremes
#[statistic(group = super::DEBUG_TYPE, unit = bytes)]
pub mod sizes {
    use stats_runtime::{statistic, Max, Min};

    /// Largest size
    pub static LARGEST: Max;
    /// Smallest size
    #[statistic(name = "Smallest", noisy)]
    pub static SMALLEST: Min;
}

macro_rules! counter {
    ($name:ident) => {
        #[statistic(group = DEBUG_TYPE)]
        static $name: Counter;
    };
}

fn main() {
    #[statistic(group = DEBUG_TYPE, desc = "Declared in a function")]
    static LOCAL: Counter;
    counter!(FROM_MACRO);

    // Used by lazy updates and nowhere else.
    let text = String::from("four");
    RUNS.inc();
    LOCAL.add_with(|| text.len());
    FROM_MACRO.add(true);
    sizes::LARGEST.update(9_u8);
    sizes::SMALLEST.update_with(|| text.len());
}
