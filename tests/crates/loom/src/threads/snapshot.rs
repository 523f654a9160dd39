//! A reader walks the table of a thread that is counting.

use super::engine::Target::Totals;
use super::process::Statistic::{Count, Peak, Wide};
use super::process::model;

#[test]
fn sees_only_true_totals_and_never_goes_back() {
    model(|main| {
        main.place(Count);
        let worker = main.spawn(|thread| {
            thread.add(Count, 10);
            thread.inc(Count);
        });
        let seen = [main.snapshot(Totals).of(Count), main.get(Count)];
        assert!(seen.is_sorted() && seen.iter().all(|total| [0, 10, 11].contains(total)), "saw {seen:?}");
        worker.join().unwrap();
        assert_eq!(main.get(Count), 11);
    });
}

#[test]
fn during_first_use_finds_the_owner_of_each_value() {
    model(|main| {
        let worker = main.spawn(|thread| thread.inc(Wide));
        assert!([0, 1].contains(&main.snapshot(Totals).of(Wide)));
        worker.join().unwrap();
        assert_eq!(main.snapshot(Totals).of(Wide), 1);
    });
}

#[test]
fn never_takes_an_extreme_for_a_sum() {
    model(|main| {
        main.place(Peak);
        let worker = main.spawn(|thread| [3, 8, 5].into_iter().for_each(|rank| thread.raise(rank)));
        assert!([None, Some(3), Some(8)].contains(&main.snapshot(Totals).peak()));
        worker.join().unwrap();
        assert_eq!(main.snapshot(Totals).peak(), Some(8));
    });
}

#[test]
fn while_a_full_slot_moves_to_the_ledger() {
    const FULL: i128 = i64::MAX as i128;
    model(|main| {
        main.place(Count);
        let worker = main.spawn(|thread| {
            thread.add(Count, FULL as u64);
            thread.add(Count, 10);
            thread.inc(Count);
        });
        assert!([0, FULL, FULL + 10, FULL + 11].contains(&main.get(Count)));
        worker.join().unwrap();
        assert_eq!(main.get(Count), FULL + 11);
    });
}
