#![deny(unused_must_use)]

use stats_runtime::inline::attempt;

fn main() {
    attempt!(NUM_FOLDED);
}
