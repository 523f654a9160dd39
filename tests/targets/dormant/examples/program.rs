//! A program with one statistic of its own and one in a library, and no say in the runtime's features.

use dormant as _;

#[stats_runtime::statistic]
static COUNTED: stats_runtime::Counter;

fn main() {
    COUNTED.inc();
}
