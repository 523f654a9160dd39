//! The macros rely on no name that a user can shadow.
#![no_implicit_prelude]
#![allow(dead_code, unused_macros)]

struct Some;
struct None;
mod core {}
macro_rules! line {
    () => {};
}

/// Two lines
/// of text
#[::stats_runtime::statistic(better = higher,)]
static NUM_FOLDED: ::stats_runtime::Counter;

type Alias = ::stats_runtime::Max;

#[::stats_runtime::statistic]
static LARGEST: Alias;

struct Ok;

#[derive(::stats_runtime::Statistics)]
struct Analysis {
    steps: u32,
}

fn main() {
    ::stats_runtime::remark!(passed, pass: "p", name: "N", function: "f", "{steps}", steps = 1);
    ::stats_runtime::inline::count!(VISITS, ::stats_runtime::inline::attempt!(FOLDS, describe = 1));
    NUM_FOLDED.add(true);
    LARGEST.update(2_u8);
}
