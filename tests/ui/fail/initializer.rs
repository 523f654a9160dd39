use stats_runtime::{Counter, statistic};

#[statistic]
static NUM_FOLDED: Counter = Counter::new();

fn main() {
    NUM_FOLDED.inc();
}
