use stats_runtime::{Counter, statistic};

#[statistic(grup = "fold")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
