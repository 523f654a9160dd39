//! The loops of the `plugin` section, which links this library and also loads it.

use std::hint::black_box;
use std::sync::atomic::{Ordering, compiler_fence};

use stats_runtime::{Counter, statistic};

macro_rules! counters {
    ($($name:ident)*) => {
        $(#[statistic] static $name: Counter;)*

        /// `updates` is a multiple of eight.
        #[unsafe(no_mangle)]
        pub extern "C" fn eight_in_turn(updates: u64) {
            for _ in 0..updates / 8 {
                $($name.inc(); compiler_fence(Ordering::SeqCst);)*
            }
        }

        #[unsafe(no_mangle)]
        pub extern "C" fn total() -> u64 {
            [$($name.get()),*].iter().sum()
        }
    };
}

counters!(A B C D E F G H);

#[unsafe(no_mangle)]
pub extern "C" fn alone_in_a_function(updates: u64) {
    // An opaque pointer keeps the call.
    let update: fn() = black_box(|| A.inc());
    (0..updates).for_each(|_| update());
}
