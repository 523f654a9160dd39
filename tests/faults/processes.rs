//! Forks, and many processes at once.

use std::{fs, io};

use crate::support::{Run, if_on, read, when_on};
use crate::{assert_counted, assert_remarks, awkward, lost, merge, merge_folder, recorded, steps};

#[test]
fn the_records_of_a_fork_add_up() {
    for list in ["count=5 remark fork=2", "count=5 remark flush fork=2", "count=2 remark fork=2 count=3"] {
        let program = awkward();
        recorded(&program, list).succeeds();
        assert_counted(&merge_folder(&program, 2), 7);
        assert_remarks(&program, 1);
    }
}

#[test]
fn fork_hooks_that_are_older_than_the_librarys_count_once() {
    let program = awkward();
    recorded(&program, "count=5 fork=2").env("COUNT_IN_EARLY_FORK_HOOKS", "1").succeeds();
    assert_counted(&merge_folder(&program, 2), 5 + 3 + 2);
}

#[test]
fn a_child_is_lost_only_if_it_counted() {
    for (list, expected) in
        [("fork-and-exec", 0), ("fork=0", 0), ("fork-and-count-then-die", 1), ("fork-and-count-then-die=gauge", 1)]
    {
        let program = awkward();
        recorded(&program, &format!("count=2 {list}")).succeeds();
        assert_eq!(lost(&program), when_on(expected), "{list}");
    }
}

#[test]
fn a_thread_in_the_place_of_one_that_ended_unseen_may_fork() {
    let program = awkward();
    recorded(&program, "key-destructors=4 fork-in-new-thread=1000").succeeds();
    assert_counted(&merge_folder(&program, 2), 400 + 1000);
}

#[test]
fn a_child_may_free_what_its_parent_held() {
    let program = awkward();
    recorded(&program, "count=5 fork-and-free=2").succeeds();
    let totals = merge_folder(&program, 2);
    assert_eq!((totals.get("main.GAUGE"), totals.get("main.GAUGE.peak")), (if_on(3), if_on(5)));
}

#[test]
fn a_parent_that_keeps_the_file_locked_does_not_hang_its_child() {
    let program = awkward();
    let mut command = steps(&program, "lock-file=report count=5 fork=2");
    command.env("RUST_STATS", "record").env("RUST_STATS_FILE", "report").succeeds();
    assert_counted(&merge(&read(program.file("report")), 2), 7);
}

#[test]
fn forks_while_other_threads_read() {
    for allocator in ["", "lock-allocator-at-fork"] {
        let program = awkward();
        recorded(&program, &format!("{allocator} count=5 remark fork-while-busy=40")).succeeds();
        assert_counted(&merge_folder(&program, 41), 5 + 40 * 2);
        assert_remarks(&program, 41);
    }
}

#[test]
fn malloc_is_not_called_between_its_own_fork_hooks() {
    steps(&awkward(), "malloc-fork-hooks fork-in-scope fork-while-busy=3").succeeds();
}

#[test]
fn a_child_inherits_all_that_a_scope_held() {
    let program = awkward();
    let output = recorded(&program, "fork-in-scope").succeeds();
    assert_eq!(output.stdout, format!("{:?}\n{:?}\n", if_on(3), if_on(2)));
    assert_counted(&merge_folder(&program, 2), 3);
}

#[test]
fn two_hundred_processes_share_a_folder_and_two_files() {
    let program = awkward();
    let (gate, opener) = io::pipe().unwrap();
    let start = |number| {
        let mut command = recorded(&program, &format!("count={number} remark=2 wait-for-input"));
        command.env("RUST_STATS", "record").env("RUST_STATS_FILE", "report");
        command.stdin(gate.try_clone().unwrap()).spawn().unwrap()
    };
    let children: Vec<_> = (1..=200).map(start).collect();
    drop(opener);
    for mut child in children {
        assert!(child.wait().unwrap().success());
    }
    let total = (1..=200).sum();
    assert_counted(&merge_folder(&program, 200), total);
    assert_counted(&merge(&fs::read_to_string(program.file("report")).unwrap_or_default(), 200), total);
    assert_remarks(&program, 400);
}

#[test]
fn a_program_may_end_while_another_thread_forks() {
    let program = awkward();
    for _ in 0..150 {
        steps(&program, "count keep-forking").succeeds();
    }
}
