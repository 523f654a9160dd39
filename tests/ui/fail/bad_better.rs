use stats_runtime::{Counter, statistic};

#[statistic(better = more)]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
