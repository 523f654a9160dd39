use stats_runtime::{Counter, statistic};

#[statistic(name = "fold.Num")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
