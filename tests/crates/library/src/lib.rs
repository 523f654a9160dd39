use stats_runtime::{Counter, statistic};

/// Number of calls
#[statistic(group = "library")]
static CALLS: Counter;

pub fn work() {
    CALLS.inc();
}

/// No program refers to this module, so a linker is free to drop its object file.
pub mod unused {
    use stats_runtime::{Counter, Max, statistic};

    /// Never counted
    #[statistic(group = "library")]
    pub static UNTOUCHED: Counter;

    pub fn never_called() {
        /// Never updated
        #[statistic(group = "library")]
        static UNTOUCHED_MAX: Max;
        UNTOUCHED_MAX.update(1);
    }
}
