//! One of the two static libraries of `c/two-copies.c`.

#[stats_runtime::statistic]
static FIRST: stats_runtime::Counter;

#[unsafe(no_mangle)]
pub extern "C" fn count_first() {
    FIRST.inc();
}

#[unsafe(no_mangle)]
pub extern "C" fn total_first() -> u64 {
    FIRST.get()
}
