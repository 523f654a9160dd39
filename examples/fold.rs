use stats_runtime::{Counter, Max, statistic};

/// Number of additions folded
#[statistic(group = "fold", better = higher)]
static NUM_FOLDED: Counter;
/// Longest chain of additions
#[statistic(group = "fold")]
static MAX_CHAIN: Max;

fn main() {
    for sum in ["1+2", "3+4+5+6", "7+8"] {
        NUM_FOLDED.add(sum.matches('+').count());
        MAX_CHAIN.update_with(|| sum.split('+').count()); // not run when off
    }
}
