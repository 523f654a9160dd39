//! One of the two static libraries of `c/two-copies.c`.

#[stats_runtime::statistic]
static SECOND: stats_runtime::Counter;

#[unsafe(no_mangle)]
pub extern "C" fn count_second() {
    SECOND.inc();
}

#[unsafe(no_mangle)]
pub extern "C" fn total_second() -> u64 {
    SECOND.get()
}
