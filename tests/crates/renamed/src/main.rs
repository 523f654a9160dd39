#![deny(warnings)]

mod facade {
    pub use tally as runtime;
}

#[tally::statistic(crate = tally, group = "renamed")]
static DIRECT: tally::Counter;

#[tally::statistic(crate = crate::facade::runtime, group = "renamed")]
static REEXPORTED: tally::Counter;

#[tally::statistic(crate = ::tally, group = "renamed")]
mod stats {
    pub static IN_MODULE: tally::Counter;
    #[tally::statistic(name = "Overridden")]
    pub static WITH_OPTIONS: tally::Max;
}

fn main() {
    DIRECT.add(1);
    REEXPORTED.add(2);
    stats::IN_MODULE.add(3);
    stats::WITH_OPTIONS.update(4);
}
