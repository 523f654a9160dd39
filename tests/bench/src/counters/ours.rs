//! This library, used as any other crate would use it.

use stats_runtime::{Counter, Snapshot, statistic};

use super::{COUNTERS, Counters};

macro_rules! declare {
    ($($name:ident)*) => {
        $(#[statistic(group = "bench")] static $name: Counter;)*
        const ALL: [&Counter; COUNTERS] = [$(&$name),*];
    };
}

declare!(A B C D E F G H);

pub struct StatsRuntime;

impl StatsRuntime {
    /// The sum of all eight counters.
    pub fn total_in(snapshot: &Snapshot) -> u64 {
        ALL.into_iter().map(|counter| snapshot.value(counter)).sum()
    }
}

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
