//! Tables that outlive their thread: taken over by the next, or dropped by a fork. And tables that cannot be had.

use super::engine::Target::{Scope, Totals};
use super::host::{IS_OUT_OF_MEMORY, mapped};
use super::process::Statistic::Count;
use super::process::{Thread, bounded_model, model, open};

const NAME: usize = 7;

fn leave_tables(main: &Thread) {
    main.place(Count);
    let worker = main.spawn_named(NAME, |thread| {
        thread.add(Count, 100);
        thread.end_unseen();
    });
    worker.join().unwrap();
}

#[test]
fn the_next_thread_of_that_name_takes_them_over() {
    model(|main| {
        leave_tables(main);
        let worker = main.spawn_named(NAME, |thread| {
            thread.inc(Count);
            mapped()
        });
        assert_eq!((worker.join().unwrap(), main.get(Count)), (1, 101));
    });
}

#[test]
fn or_frees_them_with_its_own_if_a_reader_was_in_the_way() {
    model(|main| {
        leave_tables(main);
        let worker = main.spawn_named(NAME, |thread| thread.inc(Count));
        assert!([100, 101].contains(&main.get(Count)));
        worker.join().unwrap();
        assert_eq!((mapped(), main.get(Count)), (0, 101));
    });
}

#[test]
fn a_child_counts_whether_or_not_its_thread_had_taken_them_over() {
    fn fork_and_count(thread: &Thread) {
        thread.fork();
        thread.add(Count, 1000);
        assert_eq!((mapped(), thread.get(Count)), (1, 1000));
    }
    model(|main| {
        leave_tables(main);
        main.spawn_named(NAME, fork_and_count).join().unwrap();
        leave_tables(main);
        let worker = main.spawn_named(NAME, |thread| {
            thread.inc(Count);
            fork_and_count(thread);
        });
        worker.join().unwrap();
    });
}

#[test]
fn a_scope_keeps_what_threads_that_a_fork_left_behind_had_counted() {
    model(|main| {
        main.place(Count);
        let scope = open(Totals);
        let handed = scope.clone();
        let worker = main.spawn(move |thread| {
            thread.run(Scope(&handed), || thread.add(Count, 10));
            thread.end_unseen();
        });
        main.run(Scope(&scope), || {
            main.inc(Count);
            worker.join().unwrap();
            main.fork();
            main.add(Count, 100);
        });
        assert_eq!((main.snapshot(Scope(&scope)).of(Count), main.get(Count)), (111, 100));
    });
}

#[test]
fn without_memory_for_tables_counts_go_to_the_ledger() {
    bounded_model(|main| {
        main.place(Count);
        IS_OUT_OF_MEMORY.set(true);
        let scope = open(Totals);
        let worker = main.spawn(|thread| thread.add(Count, 10));
        main.run(Scope(&scope), || {
            main.inc(Count);
            IS_OUT_OF_MEMORY.set(false);
            main.add(Count, 100);
        });
        worker.join().unwrap();
        assert_eq!((main.snapshot(Scope(&scope)).of(Count), main.get(Count)), (101, 111));
    });
}
