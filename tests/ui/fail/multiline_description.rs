use stats_runtime::{Counter, statistic};

#[statistic(desc = "one\ntwo")]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.inc();
}
