use stats_runtime::statistic;

#[statistic]
static NUM_FOLDED: u64;

fn main() {}
