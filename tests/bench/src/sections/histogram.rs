//! `Histogram::record` against the peers' histograms.

use prometheus::HistogramOpts;
use stats_runtime::{Histogram, statistic};

use crate::Result;
use crate::harness::Entrant;
use crate::harness::operation::{print_race, repeat};

const RECORDS: u64 = 4096;
/// Values are below two to this power.
const VALUE_BITS: u8 = 20;
/// As in stats-runtime, each power of two has eight buckets.
const PRECISION: u8 = 3;
const SHARDS: usize = 64;

#[statistic(group = "histogram")]
static SIZES: Histogram;

/// Spread evenly over the powers of two, in a fixed, scrambled order.
fn values() -> Vec<u64> {
    let value = |step: u64| {
        let random = step.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let random = (random ^ random >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        random >> (64 - VALUE_BITS) >> (random % u64::from(VALUE_BITS))
    };
    (0..RECORDS).map(value).collect()
}

/// The upper bounds of stats-runtime's buckets, for the peers that take a list.
fn bounds() -> Vec<u64> {
    let is_bound = |bound: &u64| (bound + 1) >> (bound + 1).trailing_zeros() < 2 << PRECISION;
    (0..1 << VALUE_BITS).filter(is_bound).collect()
}

/// `totals` gives the count, and the sum if the library keeps one.
fn entrant<'a>(
    name: &'static str,
    record: impl Fn(u64) + Sync + 'a,
    totals: impl Fn() -> (u64, Option<u64>) + 'a,
) -> Entrant<'a> {
    let values = values();
    let sum: u64 = values.iter().sum();
    Entrant::new(name, move |workers, _| {
        let (threads, before) = (workers.threads() as u64, totals());
        let nanos = workers.time(|| repeat(RECORDS, |step| record(values[step as usize])));
        let expected = (before.0 + RECORDS * threads, before.1.map(|before| before + sum * threads));
        assert_eq!(totals(), expected, "{name} miscounted");
        Some(nanos? / RECORDS as f64)
    })
}

pub fn run() -> Result {
    let bounds = bounds();
    let buckets = bounds.iter().map(|&bound| bound as f64).collect();
    let prometheus = prometheus::Histogram::with_opts(HistogramOpts::new("sizes", "Sizes").buckets(buckets))?;
    let metriken = metriken::AtomicCounterHistogram::new(PRECISION, VALUE_BITS);
    let listed = fast_telemetry::Histogram::new(&bounds, SHARDS);
    let coarse = fast_telemetry::Distribution::new(SHARDS);
    let entrants = [
        entrant(
            "**stats-runtime**",
            |value| SIZES.record(value),
            || (SIZES.get().count(), Some(SIZES.get().sum() as u64)),
        ),
        entrant(
            "metriken `AtomicCounterHistogram`",
            |value| metriken.increment(value).expect("the value is in range"),
            || (metriken.load().map_or(0, |loaded| loaded.as_slice().iter().sum()), None),
        ),
        entrant("fast-telemetry `Histogram`", |value| listed.record(value), || (listed.count(), Some(listed.sum()))),
        entrant("fast-telemetry `Distribution`", |value| coarse.record(value), || (coarse.count(), Some(coarse.sum()))),
        entrant(
            "prometheus `Histogram`",
            |value| prometheus.observe(value as f64),
            || (prometheus.get_sample_count(), Some(prometheus.get_sample_sum() as u64)),
        ),
    ];
    print_race("Histogram", &entrants)
}
