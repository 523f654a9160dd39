//! An update that races with a reset falls on one side of it: never on both, and never on neither.

use loom::sync::mpsc;

use super::engine::Target::Totals;
use super::process::Statistic::{Count, Peak};
use super::process::model;

#[test]
fn splits_a_sum() {
    model(|main| {
        main.place(Count);
        let worker = main.spawn(|thread| [1, 10, 100].into_iter().for_each(|amount| thread.add(Count, amount)));
        let before = main.take(Totals).of(Count);
        worker.join().unwrap();
        assert!([0, 1, 11, 111].contains(&before), "took {before}");
        assert_eq!(before + main.get(Count), 111);
    });
}

#[test]
fn is_not_undone_by_a_busy_thread() {
    model(|main| {
        let (counted, wait) = mpsc::channel();
        let worker = main.spawn(move |thread| {
            thread.add(Count, 100);
            counted.send(()).unwrap();
            thread.inc(Count);
        });
        wait.recv().unwrap();
        let before = main.take(Totals).of(Count);
        main.add(Count, 10);
        worker.join().unwrap();
        let split = (before, main.get(Count));
        assert!([(100, 11), (101, 10)].contains(&split), "split as {split:?}");
    });
}

#[test]
fn lets_a_lower_extreme_count_afterwards() {
    model(|main| {
        main.raise(9);
        let worker = main.spawn(|thread| thread.take(Totals).peak());
        assert_eq!(worker.join().unwrap(), Some(9));
        assert_eq!(main.snapshot(Totals).peak(), None);
        main.raise(2);
        assert_eq!(main.snapshot(Totals).peak(), Some(2));
    });
}

#[test]
fn splits_an_extreme() {
    model(|main| {
        main.place(Peak);
        main.raise(5);
        let worker = main.spawn(|thread| thread.take(Totals).peak());
        main.raise(8);
        let split = (worker.join().unwrap(), main.snapshot(Totals).peak());
        assert!([(Some(5), Some(8)), (Some(8), None)].contains(&split), "split as {split:?}");
    });
}

#[test]
fn twice_at_once() {
    model(|main| {
        main.add(Count, 10);
        let workers = [(); 2].map(|()| main.spawn(|thread| thread.take(Totals).of(Count)));
        main.inc(Count);
        let taken: i128 = workers.into_iter().map(|worker| worker.join().unwrap()).sum();
        assert_eq!(taken + main.get(Count), 11);
    });
}

#[test]
fn while_a_full_slot_moves_to_the_ledger() {
    model(|main| {
        main.add(Count, i64::MAX as u64);
        let worker = main.spawn(|thread| thread.take(Totals).of(Count));
        main.inc(Count);
        main.add(Count, 10);
        assert_eq!(worker.join().unwrap() + main.get(Count), i128::from(i64::MAX) + 11);
    });
}
