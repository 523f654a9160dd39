//! Updates where a compiler has them: in a library crate, in a function whose arguments are needed afterwards.

use std::sync::atomic::{Ordering, compiler_fence};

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

/// A function that makes an update, and calls nothing. So it has no stack frame, unless the update needs one.
macro_rules! leaf {
    ($update:expr) => {
        |first, second, third, fourth| {
            $update;
            u64::from(first) + second * third + fourth
        }
    };
}

/// A function that makes an update between two calls, as most of a pass's functions do.
macro_rules! caller {
    ($amount:pat => $update:expr) => {
        pass!($amount => {
            go_on(0, 0, 0, 0);
            $update
        })
    };
}

/// Stands in for an update. It emits no instruction.
#[inline(always)]
fn nothing() {
    compiler_fence(Ordering::SeqCst);
}

#[inline(never)]
fn go_on(first: u32, second: u64, third: u64, fourth: u64) -> u64 {
    std::hint::black_box(u64::from(first) + second * third + fourth)
}

/// Functions that look at their input, with a call, and find nothing to do. Each has a twin that is not marked.
macro_rules! rewrites {
    ($module:ident, $(#[$attribute:meta])?) => {
        mod $module {
            $(#[$attribute])?
            #[inline(never)]
            pub fn optional(first: u32, second: u64, third: u64, fourth: u64) -> Option<u64> {
                let found = super::go_on(first, second, third, fourth);
                (found == second).then(|| super::go_on(first, second, third, fourth))
            }

            $(#[$attribute])?
            #[inline(never)]
            pub fn in_leaf(first: u32, second: u64, third: u64, fourth: u64) -> bool {
                u64::from(first) + second * third == fourth
            }

            $(#[$attribute])?
            #[inline(never)]
            pub fn unit(first: u32, second: u64, third: u64, fourth: u64) {
                if super::go_on(first, second, third, fourth) == second {
                    super::go_on(first, second, third, fourth);
                    stats_runtime::fired();
                }
            }
        }
    };
}
rewrites!(plain,);
rewrites!(marked, #[stats_runtime::rewrite]);

#[inline(never)]
pub fn case(name: &str) -> fn(u32, u64, u64, u64) -> u64 {
    match name {
        "nothing" => pass!(_ => nothing()),
        "inc" => pass!(_ => stats::COUNTER.inc()),
        "allow" => pass!(_ => if !stats::COUNTER.allow() { return 0 }),
        "allow-with" => pass!(amount => if !stats::COUNTER.allow_with(move || format!("{amount}")) { return 0 }),
        "add" => pass!(amount => stats::COUNTER.add(amount)),
        "max" => pass!(amount => stats::LARGEST.update(amount)),
        "keyed" => pass!(amount => stats::BY_PARITY.inc(if amount % 2 == 0 { Parity::Even } else { Parity::Odd })),
        "histogram" => pass!(amount => stats::SIZES.record(amount)),
        "remark" => pass!(amount => remark!(missed, pass: "inline", name: "TooCostly", function: "f", "{amount}")),
        "nothing-in-leaf" => leaf!(nothing()),
        "inc-in-leaf" => leaf!(stats::COUNTER.inc()),
        "nothing-in-caller" => caller!(_ => nothing()),
        "inc-in-caller" => caller!(_ => stats::COUNTER.inc()),
        "allow-with-in-caller" => caller!(amount => if !stats::COUNTER.allow_with(|| format!("{amount}")) { return 0 }),
        "plain-optional" => |a, b, c, d| plain::optional(a, b, c, d).unwrap_or(0),
        "rewrite-optional" => |a, b, c, d| marked::optional(a, b, c, d).unwrap_or(0),
        "plain-in-leaf" => |a, b, c, d| plain::in_leaf(a, b, c, d).into(),
        "rewrite-in-leaf" => |a, b, c, d| marked::in_leaf(a, b, c, d).into(),
        "plain-unit" => |a, b, c, d| (plain::unit(a, b, c, d), 0).1,
        "rewrite-unit" => |a, b, c, d| (marked::unit(a, b, c, d), 0).1,
        _ => panic!("no case `{name}`"),
    }
}
