//! Scopes pass between threads, and a thread's table passes between scopes.

use super::process::Statistic::{Count, Peak};
use super::process::model;
use super::tables::Target::{Nowhere, Totals};

#[test]
fn handed_to_a_worker() {
    model(|main| {
        main.place(Count);
        let scope = main.ledger().open(Totals);
        let worker = main.spawn(move |thread| {
            thread.run(scope, || thread.add(Count, 10));
            thread.add(Count, 100);
        });
        main.run(scope, || main.inc(Count));
        assert!([1, 11].contains(&main.snapshot(scope).of(Count)));
        worker.join().unwrap();
        assert_eq!((main.snapshot(scope).of(Count), main.get(Count)), (11, 111));
    });
}

#[test]
fn one_table_serves_two_scopes_under_a_reader() {
    model(|main| {
        main.place(Count);
        let [first, second] = [(); 2].map(|()| main.ledger().open(Totals));
        let worker = main.spawn(move |thread| {
            thread.run(first, || thread.inc(Count));
            thread.run(second, || {
                thread.add(Count, 10);
                thread.run(Nowhere, || thread.add(Count, 100));
            });
        });
        assert!([0, 1].contains(&main.snapshot(first).of(Count)));
        assert!([0, 10].contains(&main.snapshot(second).of(Count)));
        worker.join().unwrap();
        assert_eq!([first, second, Totals].map(|target| main.snapshot(target).of(Count)), [1, 10, 11]);
    });
}

#[test]
fn dropped_while_a_worker_still_counts_in_it() {
    model(|main| {
        main.place(Count);
        let parent = main.ledger().open(Totals);
        let child = main.ledger().open(parent);
        let handle = main.ledger().hold(child);
        let worker = main.spawn(move |thread| {
            thread.run(handle, || thread.add(Count, 10));
            thread.ledger().release(handle);
        });
        main.ledger().release(child);
        // If the child is gone by now, this one takes its place in the ledger.
        let next = main.ledger().open(Totals);
        main.run(next, || main.inc(Count));
        worker.join().unwrap();
        assert_eq!([parent, next, Totals].map(|target| main.snapshot(target).of(Count)), [10, 1, 11]);
    });
}

#[test]
fn taken_while_a_worker_counts() {
    model(|main| {
        main.place(Count);
        let scope = main.ledger().open(Totals);
        let worker = main.spawn(move |thread| {
            thread.run(scope, || [1, 10].into_iter().for_each(|amount| thread.add(Count, amount)));
        });
        let taken = main.take(scope).of(Count);
        worker.join().unwrap();
        assert_eq!((taken + main.snapshot(scope).of(Count), main.get(Count)), (11, 11));
    });
}

#[test]
fn untouched_by_a_reset() {
    model(|main| {
        main.place(Count);
        main.place(Peak);
        let scope = main.ledger().open(Totals);
        let worker = main.spawn(move |thread| {
            thread.run(scope, || {
                thread.add(Count, 10);
                thread.raise(4);
            });
        });
        let before = main.take(Totals);
        worker.join().unwrap();
        let (scoped, after) = (main.snapshot(scope), main.snapshot(Totals));
        assert_eq!((scoped.of(Count), scoped.peak()), (10, Some(4)));
        assert_eq!((before.of(Count) + after.of(Count), before.peak().xor(after.peak())), (10, Some(4)));
    });
}
