use stats_runtime::{Counter, statistic};

#[statistic(group)]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
