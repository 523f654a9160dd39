use stats_runtime::{Counter, statistic};

#[statistic(name = concat!("fold", ".", "Num"))]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
