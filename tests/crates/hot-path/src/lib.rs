//! Updates where a compiler has them: in a library crate, in a function whose arguments are needed afterwards.

use stats_runtime::{Key, remark, statistic};

#[derive(Key)]
pub enum Parity {
    Even,
    Odd,
}

#[statistic]
mod stats {
    use stats_runtime::{Counter, Histogram, Keyed, Max};

    pub static COUNTER: Counter;
    pub static LARGEST: Max;
    pub static BY_PARITY: Keyed<super::Parity>;
    pub static SIZES: Histogram;
}

/// A function that makes an update, and then passes all its arguments on.
macro_rules! pass {
    ($amount:pat => $update:expr) => {
        |first, second, third, fourth| {
            let $amount = first;
            $update;
            go_on(first, second, third, fourth)
        }
    };
}

#[inline(never)]
fn go_on(first: u32, second: u64, third: u64, fourth: u64) -> u64 {
    std::hint::black_box(u64::from(first) + second * third + fourth)
}

#[inline(never)]
pub fn case(name: &str) -> fn(u32, u64, u64, u64) -> u64 {
    match name {
        "nothing" => pass!(_ => std::sync::atomic::compiler_fence(std::sync::atomic::Ordering::SeqCst)),
        "inc" => pass!(_ => stats::COUNTER.inc()),
        "allow" => pass!(_ => if !stats::COUNTER.allow() { return 0 }),
        "allow-with" => pass!(amount => if !stats::COUNTER.allow_with(move || format!("{amount}")) { return 0 }),
        "inc-in-frame" => pass!(_ => { go_on(0, 0, 0, 0); stats::COUNTER.inc() }),
        "allow-with-in-frame" => pass!(amount => {
            go_on(0, 0, 0, 0);
            if !stats::COUNTER.allow_with(|| format!("{amount}")) { return 0 }
        }),
        "add" => pass!(amount => stats::COUNTER.add(amount)),
        "max" => pass!(amount => stats::LARGEST.update(amount)),
        "keyed" => pass!(amount => stats::BY_PARITY.inc(if amount % 2 == 0 { Parity::Even } else { Parity::Odd })),
        "histogram" => pass!(amount => stats::SIZES.record(amount)),
        "remark" => pass!(amount => remark!(missed, pass: "inline", name: "TooCostly", function: "f", "{amount}")),
        _ => panic!("no case `{name}`"),
    }
}
