//! Threads race to give statistics their slots, and to list their own tables.

use super::engine::Target::Totals;
use super::process::Statistic::{Count, Other, Wide};
use super::process::{bounded_model, model};

#[test]
fn of_one_statistic() {
    model(|main| {
        let worker = main.spawn(|thread| {
            thread.add(Count, 10);
            thread.inc(Count);
        });
        main.add(Count, 100);
        main.inc(Count);
        worker.join().unwrap();
        assert_eq!(main.get(Count), 112);
        assert_eq!(main.snapshot(Totals).of(Count), 112);
    });
}

#[test]
fn of_slots_that_another_thread_gave_out() {
    model(|main| {
        let worker = main.spawn(|thread| {
            thread.inc(Count);
            assert_eq!(thread.snapshot(Totals).of(Count), 1);
        });
        main.place(Count);
        worker.join().unwrap();
    });
}

#[test]
fn of_two_statistics() {
    model(|main| {
        let worker = main.spawn(|thread| thread.add(Other, 10));
        main.inc(Count);
        worker.join().unwrap();
        let all = main.snapshot(Totals);
        assert_eq!((all.of(Count), all.of(Other)), (1, 10));
    });
}

#[test]
fn beyond_the_end_of_a_table() {
    model(|main| {
        main.place(Count);
        let worker = main.spawn(|thread| thread.inc(Wide));
        main.inc(Wide);
        worker.join().unwrap();
        assert_eq!(main.get(Wide), 2);
        assert_eq!(main.snapshot(Totals).of(Wide), 2);
    });
}

#[test]
fn of_three_threads() {
    bounded_model(|main| {
        main.place(Count);
        let workers = [1, 10].map(|amount| main.spawn(move |thread| thread.add(Count, amount)));
        main.add(Count, 100);
        workers.into_iter().for_each(|worker| worker.join().unwrap());
        assert_eq!(main.get(Count), 111);
    });
}
