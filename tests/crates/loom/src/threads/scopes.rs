//! Scopes pass between threads, and a thread's layer passes between scopes.

use super::engine::Target::{Nowhere, Scope, Totals};
use super::process::Statistic::{Count, Peak};
use super::process::{bounded_model, model, open};

#[test]
fn handed_to_a_worker() {
    bounded_model(|main| {
        main.place(Count);
        let scope = open(Totals);
        let handed = scope.clone();
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed), || thread.add(Count, 10));
            thread.add(Count, 100);
        });
        main.run(Scope(&scope), || main.inc(Count));
        assert!([1, 11].contains(&main.snapshot(Scope(&scope)).of(Count)));
        worker.join().unwrap();
        assert_eq!((main.snapshot(Scope(&scope)).of(Count), main.get(Count)), (11, 111));
    });
}

#[test]
fn one_layer_serves_two_scopes_under_a_reader() {
    bounded_model(|main| {
        main.place(Count);
        let [first, second] = [(); 2].map(|()| open(Totals));
        let handed = [first.clone(), second.clone()];
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed[0]), || thread.inc(Count));
            thread.run(Scope(&handed[1]), || {
                thread.add(Count, 10);
                thread.run(Nowhere, || thread.add(Count, 100));
            });
        });
        assert!([0, 1].contains(&main.snapshot(Scope(&first)).of(Count)));
        assert!([0, 1, 11].contains(&main.get(Count)));
        worker.join().unwrap();
        assert_eq!([Scope(&*first), Scope(&second), Totals].map(|target| main.snapshot(target).of(Count)), [1, 10, 11]);
    });
}

#[test]
fn dropped_while_a_worker_still_counts_in_its_child() {
    bounded_model(|main| {
        main.place(Count);
        let outer = open(Totals);
        let middle = open(Scope(&outer));
        let inner = open(Scope(&middle));
        let worker = main.spawn(move |thread| thread.run(Scope(&inner), || thread.add(Count, 10)));
        drop(middle);
        assert!([0, 10].contains(&main.snapshot(Scope(&outer)).of(Count)));
        worker.join().unwrap();
        assert_eq!([Scope(&*outer), Totals].map(|target| main.snapshot(target).of(Count)), [10, 10]);
    });
}

#[test]
fn read_alone_just_after_a_worker_has_let_go() {
    bounded_model(|main| {
        main.place(Count);
        let (scope, (counted, wait)) = (open(Totals), loom::sync::mpsc::channel());
        main.run(Scope(&scope), || main.inc(Count));
        let handed = scope.clone();
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed), || thread.add(Count, 10));
            counted.send(()).unwrap();
            thread.run(Scope(&open(Totals)), || {});
        });
        wait.recv().unwrap();
        assert_eq!(main.snapshot(Scope(&scope)).of(Count), 11);
        worker.join().unwrap();
    });
}

#[test]
fn taken_while_a_worker_counts() {
    model(|main| {
        main.place(Count);
        let scope = open(Totals);
        let handed = scope.clone();
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed), || [1, 10].into_iter().for_each(|amount| thread.add(Count, amount)));
        });
        let taken = main.take(Scope(&scope)).of(Count);
        worker.join().unwrap();
        assert_eq!((taken + main.snapshot(Scope(&scope)).of(Count), main.get(Count)), (11, 11));
    });
}

#[test]
fn untouched_by_a_reset() {
    bounded_model(|main| {
        main.place(Count);
        main.place(Peak);
        let scope = open(Totals);
        let handed = scope.clone();
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed), || {
                thread.add(Count, 10);
                thread.raise(4);
            });
        });
        let before = main.take(Totals);
        worker.join().unwrap();
        let (scoped, after) = (main.snapshot(Scope(&scope)), main.snapshot(Totals));
        assert_eq!((scoped.of(Count), scoped.peak()), (10, Some(4)));
        assert_eq!((before.of(Count) + after.of(Count), before.peak().xor(after.peak())), (10, Some(4)));
    });
}
