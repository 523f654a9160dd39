#![deny(warnings)]

use stats_runtime::{Counter, statistic};

#[statistic(group = "program")]
static RUNS: Counter;

fn main() {
    RUNS.inc();
    println!("script {}, program {}", env!("COUNTED_BY_SCRIPT"), RUNS.get());
}
