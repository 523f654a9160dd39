use stats_runtime::{Counter, statistic};

#[statistic(unit = "bytes")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
