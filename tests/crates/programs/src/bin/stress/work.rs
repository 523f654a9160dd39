//! One unit of work, which updates every kind, and what a number of them must add up to.

use stats_runtime::{Key, Snapshot, remark, statistic, uncounted};

#[derive(Key)]
pub enum Parity {
    Even,
    Odd,
}

#[statistic(group = "stress")]
pub mod stats {
    use stats_runtime::{Counter, Gauge, Histogram, Keyed, Max, Min, Ratio, Timer};

    pub static STEPS: Counter;
    pub static HUGE: Counter;
    pub static HIGHEST: Max;
    pub static LOWEST: Min;
    pub static BUSY: Gauge;
    pub static EVEN: Ratio;
    pub static SIZES: Histogram;
    pub static TIME: Timer;
    pub static PARITIES: Keyed<super::Parity>;
    pub static NAMES: Keyed<str>;
}

const STEPS: i128 = 20;

pub fn unit() {
    stats::BUSY.add(1);
    for step in 1..=STEPS as i64 {
        let _timing = stats::TIME.start();
        stats::STEPS.inc();
        // Overflows the thread's slot, which then moves to the ledger.
        stats::HUGE.add(1_u64 << 61);
        stats::HIGHEST.update(step);
        stats::LOWEST.update(-step);
        stats::EVEN.record(step % 2 == 0);
        stats::SIZES.record(step);
        stats::PARITIES.inc(if step % 2 == 0 { Parity::Even } else { Parity::Odd });
        stats::NAMES.inc(&format!("step{step}"));
        uncounted(|| stats::STEPS.inc());
    }
    remark!(passed, pass: "stress", name: "Done", function: "unit", "{steps} steps", steps = STEPS);
    stats::BUSY.sub(1);
}

#[track_caller]
pub fn assert_units(snapshot: &Snapshot, units: usize) {
    let steps = STEPS * units as i128;
    let expected = [
        ("STEPS", steps),
        ("HUGE", u64::MAX.into()),
        ("HIGHEST", STEPS),
        ("LOWEST", -STEPS),
        ("EVEN.part", steps / 2),
        ("EVEN.whole", steps),
        ("SIZES.count", steps),
        ("SIZES.sum", steps * (STEPS + 1) / 2),
        ("SIZES.min", 1),
        ("SIZES.max", STEPS),
        ("TIME.calls", steps),
        ("PARITIES.Odd", steps / 2),
    ];
    let names = (1..=STEPS).map(|step| (format!("NAMES.step{step}"), steps / STEPS));
    for (key, value) in names.chain(expected.map(|(key, value)| (key.to_owned(), value))) {
        assert_eq!(snapshot.get(&format!("stress.{key}")), Some(value), "{key}");
    }
}
