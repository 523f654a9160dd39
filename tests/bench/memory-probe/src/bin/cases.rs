//! Makes as many cases as its first argument says, each touching 20 counters. The second varies the counts.

use stats_runtime::{Counter, case, statistic};

macro_rules! counters {
    ($($name:ident)*) => {
        $(#[statistic(group = "pass", better = lower)] static $name: Counter;)*
        static ALL: [&Counter; 20] = [$(&$name),*];
    };
}
counters!(N00 N01 N02 N03 N04 N05 N06 N07 N08 N09 N10 N11 N12 N13 N14 N15 N16 N17 N18 N19);

fn main() {
    let number = |index| std::env::args().nth(index).and_then(|text| text.parse::<u64>().ok()).expect("a number");
    let variant = number(2);
    for index in 0..number(1) {
        case(format_args!("function_{index}"), || {
            for (counter, at) in ALL.iter().zip(0..) {
                let hash = (index * 20 + at).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
                counter.add(1 + hash % 1000 + if hash % 7 == 0 { (hash + variant) % 5 } else { 0 });
            }
        });
    }
}
