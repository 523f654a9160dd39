use stats_runtime::{Counter, statistic};

#[statistic(group = "script")]
static RUNS: Counter;

fn main() {
    RUNS.inc();
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=COUNTED_BY_SCRIPT={}", RUNS.get());
}
