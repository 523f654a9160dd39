use stats_runtime::statistic;

#[statistic]
fn fold() {}

fn main() {
    fold();
}
