//! Other libraries' counters whose totals, like ours, can be read at any moment.
//!
//! Handles are made once and passed by reference, so no update pays for a lookup or a lazy static.

use std::array;
use std::sync::atomic::Ordering::Acquire;

use metrics_util::registry::{AtomicStorage, Registry};

use super::{COUNTERS, Counters};

/// More than there are threads, so that no two threads share a shard.
pub const SHARDS: usize = 64;

pub struct FastTelemetry([fast_telemetry::Counter; COUNTERS]);

impl FastTelemetry {
    pub fn new() -> Self {
        Self(array::from_fn(|_| fast_telemetry::Counter::new(SHARDS)))
    }
}

impl Counters for FastTelemetry {
    const NAME: &str = "fast-telemetry `Counter`";

    #[inline(always)]
    fn inc(&self, index: usize) {
        self.0[index].inc();
    }

    fn total(&self, index: usize) -> u64 {
        self.0[index].sum() as u64
    }
}

pub struct FastTelemetrySet(fast_telemetry::CounterSet);

impl FastTelemetrySet {
    pub fn new() -> Self {
        Self(fast_telemetry::CounterSet::new(SHARDS, COUNTERS))
    }
}

impl Counters for FastTelemetrySet {
    const NAME: &str = "fast-telemetry `CounterSet`";

    #[inline(always)]
    fn inc(&self, index: usize) {
        self.0.inc(index);
    }

    fn total(&self, index: usize) -> u64 {
        self.0.sum(index) as u64
    }
}

static METRIKEN: [metriken::Counter; COUNTERS] = [const { metriken::Counter::new() }; COUNTERS];

pub struct Metriken;

impl Counters for Metriken {
    const NAME: &str = "metriken `Counter`";

    #[inline(always)]
    fn inc(&self, index: usize) {
        METRIKEN[index].increment();
    }

    fn total(&self, index: usize) -> u64 {
        METRIKEN[index].value()
    }
}

static METRIKEN_GROUP: metriken::ShardedCounterGroup = metriken::ShardedCounterGroup::new(COUNTERS);

pub struct MetrikenSharded;

impl Counters for MetrikenSharded {
    const NAME: &str = "metriken `ShardedCounterGroup`";

    #[inline(always)]
    fn inc(&self, index: usize) {
        METRIKEN_GROUP.increment(index);
    }

    fn total(&self, index: usize) -> u64 {
        METRIKEN_GROUP.value(index).unwrap_or(0)
    }
}

pub struct Prometheus(pub [prometheus::IntCounter; COUNTERS]);

impl Prometheus {
    pub fn new() -> Self {
        Self(array::from_fn(|index| {
            prometheus::IntCounter::new(format!("c{index}"), "A counter").expect("a valid name")
        }))
    }
}

impl Counters for Prometheus {
    const NAME: &str = "prometheus `IntCounter`";

    #[inline(always)]
    fn inc(&self, index: usize) {
        self.0[index].inc();
    }

    fn total(&self, index: usize) -> u64 {
        self.0[index].get()
    }
}

/// The handles that a recorder built on metrics-util's atomic registry gives to `counter!`.
/// An update goes from the handle to the atomic, and never through the recorder.
pub struct Metrics {
    registry: Registry<metrics::Key, AtomicStorage>,
    handles: [metrics::Counter; COUNTERS],
}

impl Metrics {
    pub fn new() -> Self {
        let registry = Registry::atomic();
        let handles = array::from_fn(|index| {
            registry.get_or_create_counter(&Self::key(index), |atomic| metrics::Counter::from_arc(atomic.clone()))
        });
        Self { registry, handles }
    }

    fn key(index: usize) -> metrics::Key {
        metrics::Key::from_name(format!("c{index}"))
    }
}

impl Counters for Metrics {
    const NAME: &str = "metrics, cached handles";

    #[inline(always)]
    fn inc(&self, index: usize) {
        self.handles[index].increment(1);
    }

    fn total(&self, index: usize) -> u64 {
        self.registry.get_or_create_counter(&Self::key(index), |atomic| atomic.load(Acquire))
    }
}
