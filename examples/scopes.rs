//! Which function did each count come from? A scope for each says so, on however many threads.

use rayon::prelude::*;
use stats_runtime::{Counter, Max, Scope, statistic};

/// Number of additions folded
#[statistic(group = "fold")]
static NUM_FOLDED: Counter;
/// Longest chain of additions
#[statistic(group = "fold")]
static MAX_CHAIN: Max;

fn fold(sum: &str) {
    NUM_FOLDED.add(sum.matches('+').count());
    MAX_CHAIN.update(sum.split('+').count());
}

fn main() {
    let functions = [("area", vec!["1+2", "3+4"]), ("checksum", vec!["1+2+3+4+5", "6", "7+8"])];
    let scopes: Vec<Scope> = functions.iter().map(|_| Scope::new()).collect();
    functions.par_iter().zip(&scopes).for_each(|((_, sums), scope)| {
        sums.par_iter().for_each(|sum| scope.run(|| fold(sum)));
    });

    for ((name, _), scope) in functions.iter().zip(&scopes) {
        let stats = scope.snapshot();
        println!("{name}: {} folded, longest chain {:?}", stats.value(&NUM_FOLDED), stats.value(&MAX_CHAIN));
    }
    println!("in all: {} folded", NUM_FOLDED.get());
}
