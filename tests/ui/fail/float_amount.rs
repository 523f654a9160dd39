use stats_runtime::{Counter, statistic};

#[statistic]
static NUM_FOLDED: Counter;

fn main() {
    NUM_FOLDED.add(1.5_f64);
}
