use stats_runtime::{Counter, statistic};

#[statistic(group = "a")]
#[statistic(noisy)]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
