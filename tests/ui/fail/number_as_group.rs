use stats_runtime::{Counter, statistic};

#[statistic(group = 3)]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
