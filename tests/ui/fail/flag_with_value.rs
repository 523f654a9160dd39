use stats_runtime::{Counter, statistic};

#[statistic(noisy = true)]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
