//! A thread maps wings for the slots of an annex, while another reads.

use super::engine::Target::{Scope, Totals};
use super::host::{IS_OUT_OF_MEMORY, WING_SLOTS};
use super::process::Statistic::Count;
use super::process::{bounded_model, model, open};

#[test]
fn a_reader_sees_only_true_totals_while_wings_are_mapped_and_unmapped() {
    model(|main| {
        main.place(Count);
        let worker = main.spawn(|thread| {
            thread.add_in_annex(0, 1);
            thread.add_in_annex(WING_SLOTS, 10);
        });
        assert!([0, 1, 10, 11].contains(&main.snapshot(Totals).in_annex()));
        worker.join().unwrap();
        assert_eq!([main.get_in_annex(0), main.get_in_annex(WING_SLOTS)], [1, 10]);
    });
}

#[test]
fn each_count_is_before_a_reset_or_after_it() {
    model(|main| {
        main.place(Count);
        let worker = main.spawn(|thread| {
            thread.add_in_annex(0, 1);
            thread.add_in_annex(0, 10);
        });
        let taken = main.take(Totals).in_annex();
        worker.join().unwrap();
        assert_eq!(taken + main.get_in_annex(0), 11);
    });
}

#[test]
fn a_count_is_seen_once_while_its_wing_is_drained() {
    bounded_model(|main| {
        main.place(Count);
        let scope = open(Totals);
        let theirs = scope.clone();
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&theirs), || thread.add_in_annex(0, 5));
            thread.run(Scope(&open(Totals)), || ());
        });
        assert!([0, 5].contains(&main.get_in_annex(0)));
        worker.join().unwrap();
        assert_eq!([main.snapshot(Scope(&scope)).in_annex(), main.get_in_annex(0)], [5, 5]);
    });
}

#[test]
fn a_count_is_kept_if_its_wing_cannot_be_mapped() {
    model(|main| {
        main.inc(Count);
        IS_OUT_OF_MEMORY.set(true);
        main.add_in_annex(0, 1);
        IS_OUT_OF_MEMORY.set(false);
        main.add_in_annex(0, 10);
        assert_eq!([main.get_in_annex(0), main.snapshot(Totals).in_annex()], [11, 11]);
    });
}
