//! Eight counters in each library, behind one trait.

mod buffered;
mod ours;
mod peers;
mod plain;

use std::array;

pub use ours::StatsRuntime;
pub use plain::NoCounting;

use crate::harness::barrier;

pub const COUNTERS: usize = 8;

pub type Totals = [u64; COUNTERS];

pub trait Counters: Sync + 'static {
    const NAME: &str;

    fn inc(&self, index: usize);

    /// Publishes this thread's updates, if they are not visible until then.
    fn flush(&self) {}

    fn total(&self, index: usize) -> u64;
}

/// A closure that is generic over the library, so that each gets its own inlined loop.
pub trait Visitor {
    type Output;

    fn visit<C: Counters>(&self, counters: C) -> Self::Output;
}

/// Visits every library, stats-runtime first.
pub fn visit_all<V: Visitor>(visitor: &V) -> Vec<V::Output> {
    vec![
        visitor.visit(StatsRuntime),
        visitor.visit(plain::SharedAtomic),
        visitor.visit(peers::FastTelemetry::new()),
        visitor.visit(peers::FastTelemetrySet::new()),
        visitor.visit(peers::Metriken),
        visitor.visit(peers::MetrikenSharded),
        visitor.visit(peers::Prometheus::new()),
        visitor.visit(peers::Metrics::new()),
        visitor.visit(buffered::FastTelemetryBuffer),
        visitor.visit(buffered::PrometheusLocal),
        visitor.visit(plain::LocalCell),
    ]
}

/// Runs `work`, and panics unless it raised the totals by `each_thread` for each of `threads`.
pub fn verified<T>(
    name: &str,
    total: impl Fn(usize) -> u64,
    (each_thread, threads): (Totals, usize),
    work: impl FnOnce() -> T,
) -> T {
    let before: Totals = array::from_fn(&total);
    let output = work();
    let counted: Totals = array::from_fn(|index| total(index) - before[index]);
    assert_eq!(counted, each_thread.map(|count| count * threads as u64), "{name} miscounted");
    output
}

/// Makes `updates` updates, a multiple of eight, to the first `USED` counters in turn.
#[inline(never)]
pub fn update_in_turn<const USED: usize>(counters: &impl Counters, updates: u64) {
    // Written out, so that each index is a constant, as at a real call site.
    macro_rules! steps {
        ($($step:literal)*) => { $(counters.inc($step % USED); barrier();)* };
    }
    for _ in 0..updates / COUNTERS as u64 {
        steps!(0 1 2 3 4 5 6 7);
    }
    counters.flush();
}

/// What [`update_in_turn`] should add to each counter.
pub fn expected_in_turn<const USED: usize>(updates: u64) -> Totals {
    array::from_fn(|index| if index < USED { updates / USED as u64 } else { 0 })
}
