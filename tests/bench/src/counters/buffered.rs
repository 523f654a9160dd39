//! Other libraries' local buffers, whose updates no reader sees until the writer flushes.
//!
//! Each is kept in a thread-local, so that any function can count, as it can with a static.

use std::cell::RefCell;
use std::sync::LazyLock;

use fast_telemetry::{CounterSet, CounterSetBuffer};
use prometheus::local::LocalIntCounter;

use super::peers::{Prometheus, SHARDS};
use super::{COUNTERS, Counters};

static SET: LazyLock<CounterSet> = LazyLock::new(|| CounterSet::new(SHARDS, COUNTERS));
static PROMETHEUS: LazyLock<Prometheus> = LazyLock::new(Prometheus::new);

thread_local! {
    static BUFFER: RefCell<CounterSetBuffer<'static>> =
        RefCell::new(CounterSetBuffer::new(&SET, usize::MAX));
    static LOCALS: [LocalIntCounter; COUNTERS] = PROMETHEUS.0.each_ref().map(|shared| shared.local());
}

pub struct FastTelemetryBuffer;

impl Counters for FastTelemetryBuffer {
    const NAME: &str = "fast-telemetry `CounterSetBuffer` †";

    #[inline(always)]
    fn inc(&self, index: usize) {
        BUFFER.with(|buffer| buffer.borrow_mut().inc(index));
    }

    fn flush(&self) {
        BUFFER.with_borrow_mut(CounterSetBuffer::flush);
    }

    fn total(&self, index: usize) -> u64 {
        SET.sum(index) as u64
    }
}

pub struct PrometheusLocal;

impl Counters for PrometheusLocal {
    const NAME: &str = "prometheus `LocalIntCounter` †";

    #[inline(always)]
    fn inc(&self, index: usize) {
        LOCALS.with(|locals| locals[index].inc());
    }

    fn flush(&self) {
        LOCALS.with(|locals| locals.iter().for_each(LocalIntCounter::flush));
    }

    fn total(&self, index: usize) -> u64 {
        PROMETHEUS.total(index)
    }
}
