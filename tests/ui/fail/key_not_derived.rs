use stats_runtime::{Keyed, statistic};

enum Reason {
    Recursive,
}

#[statistic]
static MISSED: Keyed<Reason>;

fn main() {}
