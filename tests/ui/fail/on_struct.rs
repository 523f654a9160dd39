use stats_runtime::statistic;

#[statistic]
struct Folds;

fn main() {
    let _ = Folds;
}
