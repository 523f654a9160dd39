#![deny(unused_must_use)]

use stats_runtime::{Timer, statistic};

#[statistic]
static TYPECK: Timer;

fn main() {
    TYPECK.start();
}
