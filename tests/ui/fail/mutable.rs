use stats_runtime::{Counter, statistic};

#[statistic]
static mut NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
