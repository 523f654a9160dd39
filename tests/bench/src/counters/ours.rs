//! This library, used as any other crate would use it.

use stats_runtime::{Counter, statistic};

use super::{COUNTERS, Counters};

macro_rules! declare {
    ($($name:ident)*) => {
        $(#[statistic(group = "bench")] static $name: Counter;)*
        const ALL: [&Counter; COUNTERS] = [$(&$name),*];
    };
}

declare!(A B C D E F G H);

pub struct StatsRuntime;

impl Counters for StatsRuntime {
    const NAME: &str = "**stats-runtime**";

    #[inline(always)]
    fn inc(&self, index: usize) {
        ALL[index].inc();
    }

    fn total(&self, index: usize) -> u64 {
        ALL[index].get()
    }
}
