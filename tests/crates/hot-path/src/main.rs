//! `hot-path CASE REPEATS [scoped]` calls a function that makes one update.

use std::hint::black_box;

use stats_runtime::{Key, Scope, remark, statistic};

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

fn case(name: &str) -> fn(u32) {
    match name {
        "nothing" => |_| {},
        "inc" => |_| stats::COUNTER.inc(),
        "add" => |amount| stats::COUNTER.add(amount),
        "max" => |amount| stats::LARGEST.update(amount),
        "keyed" => |amount| stats::BY_PARITY.inc(if amount % 2 == 0 { Parity::Even } else { Parity::Odd }),
        "histogram" => |amount| stats::SIZES.record(amount),
        "remark" => |amount| remark!(missed, pass: "inline", name: "TooCostly", function: "f", "{amount}"),
        _ => panic!("no case `{name}`"),
    }
}

fn main() {
    assert!(black_box(stats_runtime::ENABLED), "build with statistics on");
    let arguments: Vec<String> = std::env::args().collect();
    let (update, repeats) = (black_box(case(&arguments[1])), arguments[2].parse::<u32>().unwrap());
    let scope = Scope::new();
    let _entered = arguments.get(3).map(|_| scope.enter());
    for _ in 0..repeats {
        update(7);
    }
}
