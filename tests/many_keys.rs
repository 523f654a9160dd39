//! A `Keyed<str>` with thousands of keys. Those past the first 1,024 are counted in memory of their own, so each test
//! has keys on both sides of that line. `kinds/keyed.rs` tests what happens past the limit.

mod support;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Barrier, Mutex, MutexGuard, PoisonError};
use std::thread;

use stats_runtime::{Counter, Format, Keyed, Scope, Snapshot, capture, case, reset, snapshot, statistic};
use support::{if_on, when_on};

/// The tests take turns and start from nothing, since some of them reset the totals or read every case.
fn alone() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    reset();
    turn
}

fn key(number: u64) -> String {
    format!("rule-{number}")
}

/// Gives each key a count of its own: its number plus one.
fn count(keyed: &Keyed<str>, numbers: impl IntoIterator<Item = u64>) {
    for number in numbers {
        keyed.inc(&key(number));
        if number > 0 {
            keyed.add(&key(number), number);
        }
    }
}

/// Checks that there are exactly these keys, each as if `count` had run so many times.
#[track_caller]
fn assert_counted(stats: &Snapshot, keyed: &Keyed<str>, numbers: Range<u64>, times: u64) {
    assert_keys(stats, keyed, numbers.map(|number| (number, (number + 1) * times)));
}

#[track_caller]
fn assert_keys(stats: &Snapshot, keyed: &Keyed<str>, expected: impl IntoIterator<Item = (u64, u64)>) {
    let expected: BTreeMap<_, _> = when_on(expected.into_iter().map(|(number, count)| (key(number), count)).collect());
    let counts = stats.value(keyed);
    assert_eq!(counts.iter().len(), expected.len());
    for (actual, (key, count)) in counts.iter().zip(&expected) {
        assert_eq!(actual, (key.as_str(), *count));
    }
}

#[test]
fn five_thousand_keys_are_exact_however_they_are_read() {
    #[statistic(group = "five")]
    static N: Keyed<str>;
    let _turn = alone();
    count(&N, 0..5000);

    let stats = snapshot();
    assert_counted(&stats, &N, 0..5000, 1);
    assert_eq!((stats.value(&N).total(), stats.value(&N).overflow()), when_on((12_502_500, 0)));
    assert!(stats.iter().all(|statistic| !statistic.is_noisy()));
    for number in 0..5000 {
        assert_eq!(N.get(&key(number)), when_on(number + 1));
        assert_eq!(stats.get(&format!("five.N.{}", key(number))), if_on(i128::from(number) + 1));
    }
    let json: BTreeMap<String, u64> = serde_json::from_str(&stats.render(Format::Json)).unwrap();
    assert_eq!((json.len(), json.get("five.N.rule-4999").copied()), (when_on(5000), if_on(5000)));
}

#[test]
fn exactly_65_536_keys_fit() {
    #[statistic(group = "full")]
    static N: Keyed<str>;
    let _turn = alone();
    count(&N, 0..65_536);
    assert_eq!(snapshot().get("full.N.(other)"), None);

    N.add("one more", 7);
    let stats = snapshot();
    assert_counted(&stats, &N, 0..65_536, 1);
    assert_eq!((stats.get("full.N.(other)"), N.get("one more")), (if_on(7), 0));

    let ((), stats) = capture(|| N.add(&key(65_535), 0));
    assert_keys(&stats, &N, [(65_535, 0)]);
}

#[test]
fn neighbouring_statistics_keep_their_own_counts() {
    #[statistic]
    static FIRST: Keyed<str>;
    #[statistic]
    static BETWEEN: Counter;
    #[statistic]
    static SECOND: Keyed<str>;
    let _turn = alone();
    count(&FIRST, 0..5000);
    BETWEEN.add(3);
    count(&SECOND, 2000..6000);

    let stats = snapshot();
    assert_counted(&stats, &FIRST, 0..5000, 1);
    assert_counted(&stats, &SECOND, 2000..6000, 1);
    assert_eq!(BETWEEN.get(), when_on(3));
}

#[test]
fn threads_that_add_keys_in_different_orders_agree() {
    #[statistic]
    static N: Keyed<str>;
    let _turn = alone();
    let step = Barrier::new(5);
    let while_alive = thread::scope(|threads| {
        // Each stride is coprime to 5,000, so it reaches every key once.
        let workers = [1, 3, 7, 4999].map(|stride| {
            let step = &step;
            threads.spawn(move || {
                step.wait();
                count(&N, (0..5000).map(|index| index * stride % 5000));
                step.wait();
                step.wait();
            })
        });
        step.wait();
        step.wait();
        let while_alive = snapshot();
        step.wait();
        for worker in workers {
            worker.join().unwrap();
        }
        while_alive
    });
    assert_counted(&while_alive, &N, 0..5000, 4);
    assert_counted(&snapshot(), &N, 0..5000, 4);
    assert_eq!(N.get(&key(4999)), when_on(20_000));
}

#[test]
fn nested_scopes_and_the_totals_each_get_their_share() {
    #[statistic]
    static N: Keyed<str>;
    let _turn = alone();
    let outer = Scope::new();
    outer.run(|| {
        // The second capture reuses the table of the first.
        assert_counted(&capture(|| count(&N, 0..3000)).1, &N, 0..3000, 1);
        assert_counted(&capture(|| count(&N, 3000..4000)).1, &N, 3000..4000, 1);
    });
    thread::scope(|threads| threads.spawn(|| outer.run(|| count(&N, 4000..5000))).join().unwrap());
    assert_counted(&outer.take(), &N, 0..5000, 1);

    outer.run(|| count(&N, 0..5000));
    assert_counted(&outer.snapshot(), &N, 0..5000, 1);
    assert_counted(&snapshot(), &N, 0..5000, 2);
}

#[test]
fn each_case_lists_its_own_keys() {
    #[statistic(group = "cases")]
    static N: Keyed<str>;
    let _turn = alone();
    stats_runtime::set_active(true);
    count(&N, 0..5000);
    // One key at a time and from the last, so that each comes before all that its case has so far.
    case("file", || {
        for number in (0..5000).rev().chain(0..5000) {
            case(if number % 2 == 0 { "even" } else { "odd" }, || count(&N, [number]));
        }
    });

    let stats = snapshot();
    assert_counted(&stats, &N, 0..5000, 3);
    let record = stats.render(Format::Record);
    let record: serde_json::Value = serde_json::from_str(&record).unwrap_or_default();
    let case = |path: &[&str], numbers: &mut dyn Iterator<Item = u64>| {
        let keys: serde_json::Value = numbers.map(|number| (key(number), 2 * (number + 1))).collect();
        serde_json::json!({"path": path, "values": {"cases.N": {"keys": keys, "overflow": 0}}})
    };
    let expected = [
        case(&["file"], &mut (0..5000)),
        case(&["file", "even"], &mut (0..5000).step_by(2)),
        case(&["file", "odd"], &mut (1..5000).step_by(2)),
    ];
    assert!(record["cases"].as_array().cloned().unwrap_or_default() == when_on(expected.to_vec()));
}

#[test]
fn a_reset_forgets_the_count_of_every_key() {
    #[statistic]
    static N: Keyed<str>;
    let _turn = alone();
    count(&N, 0..5000);
    thread::spawn(|| count(&N, 0..5000)).join().unwrap();
    reset();
    assert_eq!((snapshot().value(&N).iter().len(), N.get(&key(4999))), (0, 0));

    count(&N, 1000..2000);
    assert_counted(&snapshot(), &N, 1000..2000, 1);
    assert_eq!(N.get(&key(1999)), when_on(2000));
}

#[test]
fn a_key_that_was_only_given_zero_is_listed() {
    #[statistic]
    static N: Keyed<str>;
    let _turn = alone();
    for number in 0..5000 {
        N.add(&key(number), 0);
        if number % 2 == 1 {
            assert!(N.allow(&key(number)));
        }
    }
    assert_keys(&snapshot(), &N, (0..5000).map(|number| (number, number % 2)));
}

#[test]
fn a_sum_may_pass_63_bits() {
    #[statistic]
    static N: Keyed<str>;
    let _turn = alone();
    count(&N, 0..2000);
    let ((), stats) = capture(|| {
        N.add(&key(1999), i64::MAX);
        N.add(&key(1999), 10);
    });
    assert_keys(&stats, &N, [(1999, (1 << 63) + 9)]);
    assert_eq!(N.get(&key(1999)), when_on((1 << 63) + 2009));
}
