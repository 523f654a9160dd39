//! Counts move up through the layers of nested scopes, while another thread reads. The models have two layers.

use super::engine::Target::{Scope, Totals};
use super::process::Statistic::{Count, Peak};
use super::process::{bounded_model, open, open_case};

#[test]
fn a_parent_counts_between_its_children() {
    bounded_model(|main| {
        main.place(Count);
        let parent = open(Totals);
        let handed = parent.clone();
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed), || {
                thread.run(Scope(&open(Scope(&handed))), || thread.inc(Count));
                thread.add(Count, 10);
                thread.run(Scope(&open(Scope(&handed))), || thread.add(Count, 100));
            });
        });
        // The tables are read one after another, so any of the counts may be missing, but none is there twice.
        assert!([0, 1, 10, 11, 100, 101, 110, 111].contains(&main.snapshot(Scope(&parent)).of(Count)));
        worker.join().unwrap();
        assert_eq!((main.snapshot(Scope(&parent)).of(Count), main.get(Count)), (111, 111));
    });
}

#[test]
fn deeper_than_the_layers_under_a_reader() {
    bounded_model(|main| {
        main.place(Count);
        let outer = open(Totals);
        let middle = open(Scope(&outer));
        let handed = [outer.clone(), middle.clone(), open(Scope(&middle))];
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed[0]), || {
                thread.run(Scope(&handed[1]), || {
                    thread.inc(Count);
                    thread.run(Scope(&handed[2]), || thread.add(Count, 10));
                    thread.add(Count, 100);
                });
            });
        });
        assert!([0, 1, 11, 111].contains(&main.snapshot(Scope(&outer)).of(Count)));
        worker.join().unwrap();
        assert_eq!([Scope(&*middle), Scope(&outer), Totals].map(|it| main.snapshot(it).of(Count)), [111; 3]);
    });
}

#[test]
fn a_parent_is_taken_while_its_child_is_drained() {
    bounded_model(|main| {
        main.place(Count);
        main.place(Peak);
        let parent = open(Totals);
        let child = open(Scope(&parent));
        let handed = [parent.clone(), child.clone()];
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed[0]), || {
                thread.run(Scope(&handed[1]), || {
                    thread.add(Count, 10);
                    thread.raise(4);
                });
                thread.run(Scope(&open(Scope(&handed[0]))), || {});
            });
        });
        let taken = main.take(Scope(&parent));
        worker.join().unwrap();
        let [left, child, totals] = [Scope(&*parent), Scope(&child), Totals].map(|it| main.snapshot(it));
        assert_eq!((taken.of(Count) + left.of(Count), taken.peak().xor(left.peak())), (10, Some(4)));
        assert_eq!([child, totals].map(|it| (it.of(Count), it.peak())), [(10, Some(4)); 2]);
    });
}

#[test]
fn a_case_has_only_its_own_counts_and_starts_again_with_the_totals() {
    bounded_model(|main| {
        main.place(Count);
        let (outer, outer_case) = open_case(Totals);
        let (inner, inner_case) = open_case(Scope(&outer));
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&outer), || {
                thread.run(Scope(&inner), || thread.inc(Count));
                thread.add(Count, 10);
            });
        });
        let before = main.take(Totals).of(Count);
        worker.join().unwrap();
        let (inner, outer) = (main.case(inner_case).of(Count), main.case(outer_case).of(Count));
        assert!([0, 1].contains(&inner) && [0, 10].contains(&outer), "the cases have {inner} and {outer}");
        assert_eq!((before + inner + outer, main.get(Count)), (11, inner + outer));
    });
}
