use stats_runtime::{Counter, statistic};

#[statistic(crate = "stats_runtime")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
