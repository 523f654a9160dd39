//! This must not compile. `tests/builds/ui.rs` reads the error.

use stats_runtime::{Keyed, statistic};

enum Reason {
    Recursive,
}

#[statistic]
static MISSED: Keyed<Reason>;

fn main() {}
