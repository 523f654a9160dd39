//! A library that counts for a C program. `c/library.h` declares its functions.

use std::cell::Cell;
use std::hint::black_box;

use stats_runtime::{Counter, Histogram, Max, Scope, statistic};

#[statistic(group = "library")]
static COUNTED: Counter;
#[statistic(group = "library")]
static LARGEST: Max;
#[statistic(group = "library")]
static SIZES: Histogram;

thread_local! {
    /// Too large for the room that the loader keeps for late libraries, so a thread's first access must allocate.
    static BALLAST: Cell<[u8; 4096]> = const { Cell::new([0; 4096]) };
}

/// Keeps the ballast in the library. Nothing calls it, so that an update is a thread's first use of a thread-local.
#[unsafe(no_mangle)]
pub extern "C" fn ballast() -> *mut u8 {
    BALLAST.with(|ballast| ballast.as_ptr().cast())
}

#[unsafe(no_mangle)]
pub extern "C" fn count(times: u64) {
    for _ in 0..times {
        black_box(&COUNTED).inc();
    }
}

/// Each update is the first in its scope, and so takes the cold path.
#[unsafe(no_mangle)]
pub extern "C" fn count_in_new_scopes(times: u64) {
    for time in 0..times {
        Scope::new().run(|| {
            COUNTED.inc();
            LARGEST.update(time);
            SIZES.record(time);
        });
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn total() -> u64 {
    COUNTED.get()
}
