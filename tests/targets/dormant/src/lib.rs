#![no_std]

/// Never counted
#[stats_runtime::statistic]
static UNTOUCHED: stats_runtime::Counter;
