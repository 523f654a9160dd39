use stats_runtime::{Counter, statistic};

#[statistic]
const NUM_FOLDED: Counter;

fn main() {}
