use stats_runtime::{Counter, statistic};

#[statistic(group = "a", group = "b")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
