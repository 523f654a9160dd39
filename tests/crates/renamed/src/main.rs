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

#[derive(tally::Statistics)]
#[stats(crate = tally, group = "renamed")]
struct Analysis {
    field: u8,
}

fn main() {
    tally::Statistics::publish(&Analysis { field: 5 });
    facade::runtime::remark!(passed, pass: "renamed", name: "Found", function: "main", loc: ("a.c", 1, 1), "");
    facade::runtime::inline::count!(INLINE, 6, group = "renamed", crate = tally);
    assert!(tally::inline::attempt!(INLINE, group = "renamed", crate = facade::runtime));
    DIRECT.add(1);
    REEXPORTED.add(2);
    stats::IN_MODULE.add(3);
    stats::WITH_OPTIONS.update(4);
}
