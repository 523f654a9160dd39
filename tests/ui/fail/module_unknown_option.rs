use stats_runtime::statistic;

#[statistic(grup = "fold")]
mod stats {
    use stats_runtime::Counter;

    pub static NUM_SEEN: Counter;
    pub static NUM_FOLDED: Counter;
}

fn main() {
    stats::NUM_FOLDED.inc();
}
