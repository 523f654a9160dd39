use stats_runtime::{Counter, statistic};

#[statistic("Number of folds")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
