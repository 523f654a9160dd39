use serde_json::json;
use stats_runtime::{Histogram, Snapshot, capture, statistic};

use crate::support::{if_on, when_on};
use crate::{assert_keys, assert_recorded, assert_rows, merged};

#[statistic(group = "sizes", desc = "Size")]
static N: Histogram;

fn captured(values: &[i64]) -> Snapshot {
    capture(|| values.iter().for_each(|&value| N.record(value))).1
}

#[track_caller]
fn assert_within_seven_percent(found: Option<i64>, exact: i64) {
    let is_close = |found: i64| u128::from(found.abs_diff(exact)) * 100 <= u128::from(exact.unsigned_abs()) * 7;
    assert_eq!(found.map(is_close), if_on(true), "{found:?} for {exact}");
}

#[test]
fn reports_count_sum_and_extremes_and_records_its_buckets() {
    let stats = captured(&[3, 100, -17, 3]);
    assert_keys(&stats, &[("sizes.N.count", 4), ("sizes.N.sum", 89), ("sizes.N.min", -17), ("sizes.N.max", 100)]);
    assert_rows(
        &stats,
        &["  4 sizes - Size (count)", " 89 sizes - Size (sum)", "-17 sizes - Size (min)", "100 sizes - Size (max)"],
    );
    let buckets = [[-17, -16, 1], [3, 3, 2], [96, 103, 1]];
    let value = json!({"count": 4, "sum": 89, "min": -17, "max": 100, "buckets": buckets});
    assert_recorded(&stats, "sizes", "histogram", value);
    assert_eq!(stats.value(&N).mean(), if_on(22.25));
}

#[test]
fn without_values_it_has_no_data() {
    let stats = captured(&[]);
    let sizes = stats.value(&N);
    assert_eq!((sizes.min(), sizes.max(), sizes.quantile(0.5), sizes.mean()), (None, None, None, None));
    assert_keys(&stats, &[]);
    let value = json!({"count": 0, "sum": 0, "min": null, "max": null, "buckets": []});
    assert_recorded(&stats, "sizes", "histogram", value);
}

#[test]
fn the_sum_is_exact_past_64_bits() {
    for value in [i64::MAX, i64::MIN] {
        let stats = captured(&[value; 5]);
        let read: Snapshot = serde_json::from_str(&serde_json::to_string(&stats).unwrap()).unwrap();
        assert_eq!([stats.value(&N).sum(), read.value(&N).sum()], when_on([i128::from(value) * 5; 2]));
    }
}

#[test]
fn every_quantile_of_random_values_is_within_seven_percent() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut values: Vec<i64> = (0..1024).map(|_| random.i64(..) >> random.u32(..64)).collect();
        let sizes = captured(&values).value(&N);
        values.sort_unstable();
        assert_eq!([sizes.quantile(0.0), sizes.quantile(1.0)], [if_on(values[0]), if_on(values[1023])]);
        for (rank, &exact) in (1..).zip(&values) {
            assert_within_seven_percent(sizes.quantile(f64::from(rank) / 1024.0), exact);
        }
    }
}

#[test]
fn a_median_at_the_edge_of_any_bucket_is_within_seven_percent() {
    let edges = (0..60).flat_map(|shift| (8..16_i64).map(move |step| step << shift));
    for value in edges.flat_map(|edge| [edge, edge - 1, -edge, 1 - edge]).chain(-8..8) {
        assert_within_seven_percent(captured(&[i64::MIN, value, i64::MAX]).value(&N).quantile(0.5), value);
    }
}

#[test]
fn a_percentile_is_not_moved_to_the_next_value_by_rounding() {
    for percent in 1..100 {
        let values: Vec<i64> = (0..100).map(|rank| if rank < percent { 1 } else { 1000 }).collect();
        assert_eq!(captured(&values).value(&N).quantile(f64::from(percent) / 100.0), if_on(1), "{percent}%");
    }
}

#[test]
fn a_share_outside_zero_to_one_has_no_quantile() {
    let sizes = captured(&[1, 2]).value(&N);
    assert_eq!([-0.1, 1.1, f64::NAN].map(|share| sizes.quantile(share)), [None; 3]);
}

#[test]
fn buckets_merge_and_subtract() {
    let (first, second) = (captured(&[1, 5, 900]), captured(&[-2, 5]));
    let both = merged(&first, &second);
    assert_eq!(both.value(&N), captured(&[1, 5, 900, -2, 5]).value(&N));
    assert_eq!(both.since(&first).value(&N).buckets(), second.value(&N).buckets());
    assert_keys(&both.since(&first), &[("sizes.N.count", 2), ("sizes.N.sum", 3)]);
}
