use stats_runtime::{Counter, statistic};

#[statistic(name = "")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
