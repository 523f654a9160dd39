use stats_runtime::{Counter, statistic};

#[statistic(group = "fold" name = "Num")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
